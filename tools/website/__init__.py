"""Build the website from the notebooks' stored outputs, the manual and the docstrings."""

"""The four imputers of Ryazanov's thesis, chapter 1."""

# A placeholder. `python -m tools.website prepare` writes the menu over nbdev's copy of this file.
website:
  sidebar:
    contents: [index.ipynb]

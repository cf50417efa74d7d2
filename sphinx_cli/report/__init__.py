"""The web pages of a run or a league. `site.py` writes them to a folder, and `arena/` serves them."""

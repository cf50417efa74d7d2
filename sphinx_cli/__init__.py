"""A referee for the board game Sphinx. The public Python API is `sphinx_cli.kit`; the rest is private."""

__version__ = "0.2.0"

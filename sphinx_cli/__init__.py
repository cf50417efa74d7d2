"""A referee for the board game Sphinx. Only `kit`, `analysis` and `envs` are public."""

__version__ = "0.3.0"

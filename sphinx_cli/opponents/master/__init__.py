"""The strongest built-in bot. Its search, inference and solver are in `c/`."""

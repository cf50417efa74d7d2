"""The rules: no I/O, and no randomness of their own."""

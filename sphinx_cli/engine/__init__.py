"""The rules in C, for search and simulation, and their binding. `c/sphinx.h` documents the C side."""

"""The back end for Linux, macOS and other POSIX systems."""

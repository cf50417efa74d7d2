"""Protocol lines to values and back, for both ends. No I/O."""

"""The run folder: its format, and how it is written, read, replayed and verified."""

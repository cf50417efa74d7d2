"""Which tables are played, and in which order. records/schedule.py says how games are numbered."""

"""A contest that lasts weeks: entrants with versions, and a series of ordinary runs."""

"""Many games: from settings to a finished run, on this machine or a cluster."""

"""Where games are played: in worker processes on this machine, or on a cluster."""

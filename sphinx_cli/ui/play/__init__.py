"""`sphinx play`: a game between people and bots."""

"""What the chance events of a game were worth: the value function, its store and its check."""

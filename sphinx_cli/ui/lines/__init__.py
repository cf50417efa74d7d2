"""A person's game as lines of text, for pipes and screen readers."""

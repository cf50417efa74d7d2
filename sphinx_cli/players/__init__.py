"""The parts of the Python kit, and the built-in bots."""

"""Trying a bot against the protocol."""

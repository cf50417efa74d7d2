"""Turns what a user names or hands in into a bot that can be run."""

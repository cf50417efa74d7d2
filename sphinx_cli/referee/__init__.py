"""Bots as processes, and one game between seats."""

"""Confines a bot, on Linux."""

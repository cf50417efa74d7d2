"""Measurements of the engine's and the referee's speed and memory."""

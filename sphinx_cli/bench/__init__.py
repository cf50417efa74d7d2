"""Measurements of the referee's own cost."""

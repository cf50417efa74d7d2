"""Turns what students hand in, and learning platforms' downloads, into bot folders."""

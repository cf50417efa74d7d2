"""Trains master's network by self-play. Only `fitting` needs the libraries of the extra `train`."""

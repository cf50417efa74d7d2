"""Standings, ratings and the sequential test."""

"""`sphinx replay`: steps through a logged game."""

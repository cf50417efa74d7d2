"""Starts a built-in bot by the command that the first release stored in runs and saved games."""

from runpy import run_module

run_module("sphinx_cli.opponents", run_name="__main__")

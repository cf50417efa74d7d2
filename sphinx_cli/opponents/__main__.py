"""Starts a built-in bot without the cost of importing the command line."""

import sys

from sphinx_cli.opponents.builtin import run_builtin

run_builtin(sys.argv[1])

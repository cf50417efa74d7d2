"""Lets `python -m sphinx_cli` stand for `sphinx`."""

from sphinx_cli.cli import main

main()

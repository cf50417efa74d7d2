"""The starter bots, a folder a language. Installed as `sphinx_cli.starters`."""

from sphinx_cli.cli import main

main()

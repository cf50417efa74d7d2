"""What pyproject.toml cannot say."""

from setuptools import find_packages, setup

setup(
    # The starter bots ship inside the package, so that no top-level `bots` is installed.
    packages=[*find_packages(include=["sphinx_cli*"]), "sphinx_cli.starters"],
    package_dir={"sphinx_cli": "sphinx_cli", "sphinx_cli.starters": "bots"},
)

"""Makes bots/ the package `sphinx_cli.starters`, as installing Sphinx would."""

import sys
from importlib.util import spec_from_file_location
from pathlib import Path


class StartersFinder:
    @staticmethod
    def find_spec(name, *_details):
        if name == "sphinx_cli.starters":
            return spec_from_file_location(name, Path(__file__).parents[2] / "bots" / "__init__.py")
        return None


sys.meta_path.append(StartersFinder)

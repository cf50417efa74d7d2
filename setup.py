"""What pyproject.toml cannot say: the list of packages, and how the C libraries are built."""

from pathlib import Path
from runpy import run_path
from typing import ClassVar

from setuptools import Command, Distribution, find_packages, setup
from setuptools.command.bdist_wheel import bdist_wheel
from setuptools.command.build import build

ENGINE = run_path("tools/build_engine.py")


class BuildEngine(Command):
    """Compiles the libraries into the wheel, or into the source tree for an editable install."""

    user_options: ClassVar = []

    def initialize_options(self):
        """Declare the attributes that setuptools sets."""
        self.build_lib = None
        self.editable_mode = False

    def finalize_options(self):
        """Build into the same folder as the Python files."""
        self.set_undefined_options("build_py", ("build_lib", "build_lib"))

    def run(self):
        """Compile the libraries."""
        ENGINE["build"](Path("." if self.editable_mode else self.build_lib, "sphinx_cli"))

    def get_source_files(self):
        """Return what a source distribution needs for this step."""
        return ["tools/build_engine.py"]


class Build(build):
    """The usual build, followed by that of the libraries."""

    sub_commands: ClassVar = [*build.sub_commands, ("build_engine", None)]


class BinaryDistribution(Distribution):
    """Marks the wheel as one for a single platform."""

    def has_ext_modules(self):
        """Return True, as the libraries are compiled."""
        return True


class Wheel(bdist_wheel):
    """The libraries are loaded through ctypes, so one wheel serves every Python on a platform."""

    def get_tag(self):
        """Return the tags of Python, its ABI and the platform."""
        return "py3", "none", super().get_tag()[2]


setup(
    # The starter bots ship inside the package, so that no top-level `bots` is installed.
    packages=[*find_packages(include=["sphinx_cli*"]), "sphinx_cli.starters"],
    package_dir={"sphinx_cli": "sphinx_cli", "sphinx_cli.starters": "bots"},
    # This compiler is a large download, so it is only asked for where there is no other.
    setup_requires=[] if ENGINE["system_compiler"]() else ["ziglang>=0.13,<0.16"],
    distclass=BinaryDistribution,
    cmdclass={"build": Build, "build_engine": BuildEngine, "bdist_wheel": Wheel},
)

"""Says what becomes of the libraries that a submission asks for. Sphinx never installs any."""

import re
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from sphinx_cli import limits
from sphinx_cli.text import decode_text, printable, shorten

# A package's name, or a whole URL, which no installed package is called.
_PACKAGE = re.compile(r"^[ \t]*(?:-e +)?([\w+]{1,20}://\S+|[A-Za-z0-9][\w.-]*)", re.MULTILINE)
_MOST_PACKAGES = 100


def library_notes(folder: Path) -> Iterator[str]:
    """Yield a sentence for each list of libraries in a bot's folder."""
    for path in sorted(filter(Path.is_file, folder.iterdir())):
        if path.name.lower() in ("requirements.txt", "requirements.txt.txt"):
            yield _requirements_note(path)
        elif path.name == "package.json" and _lacks_node_modules(path):
            yield "The libraries in package.json are not installed. Hand in node_modules with the bot."


def _lacks_node_modules(package_file: Path) -> bool:
    return (
        b'"dependencies"' in _start_of(package_file) and not package_file.with_name("node_modules").is_dir()
    )


def _requirements_note(path: Path) -> str:
    text = decode_text(_start_of(path))
    packages = list(dict.fromkeys(_PACKAGE.findall(text)))[:_MOST_PACKAGES]
    if missing := [package for package in packages if not _is_installed(package)]:
        return (
            f"Nothing is installed from {path.name}, and Sphinx's Python lacks "
            f"{shorten(printable(', '.join(missing)), 200)}. Ask the organiser for that, or do without it."
        )
    return (
        f"Nothing is installed from {path.name}. Sphinx's Python has what it lists, maybe in other versions."
    )


def _is_installed(package: str) -> bool:
    return any(metadata.distributions(name=package))


def _start_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(64 * limits.KIB)

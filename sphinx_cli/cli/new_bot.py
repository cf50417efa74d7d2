"""`sphinx new-bot`."""

import json
import re
import shutil
from importlib.resources import files
from pathlib import Path

import click

from sphinx_cli.errors import InputError
from sphinx_cli.files.bot_file import BOT_FILE, read_bot_file
from sphinx_cli.opponents.builtin import BUILTIN_NAMES
from sphinx_cli.process import system
from sphinx_cli.text import printable

SOURCES = {"python": "bot.py", "javascript": "bot.mjs", "c": "bot.c", "rust": "bot.rs", "java": "Bot.java"}
SEARCH_LANGUAGES = ("python", "c")
_SOLVER_PARTS = ("knowledge", "lone_turn", "lone_walk", "solution", "solver", "turn_program", "turns_alone")
_SOLVER_FILES = ["simd.h", *(part + suffix for part in _SOLVER_PARTS for suffix in (".c", ".h"))]


@click.command("new-bot")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--lang",
    type=click.Choice(list(SOURCES), case_sensitive=False),
    default="python",
    show_default=True,
    help="The starter's language.",
)
@click.option("--search", is_flag=True, help="A starter that searches its whole turn: for python and c.")
def command(folder: Path, lang: str, search: bool) -> None:
    """Write a starter bot into DIR: one source file and a bot.toml. Afterwards DIR is a BOT.

    No file is ever overwritten.
    """
    if search and lang not in SEARCH_LANGUAGES:
        raise InputError(
            f"There is no searching starter in {lang}. Use --lang python or --lang c, or leave out --search."
        )
    starter, source = files("sphinx_cli.starters") / (f"{lang}-search" if search else lang), SOURCES[lang]
    name = "-".join(printable(folder.resolve().name).split()) or "bot"
    name_line = f"name = {json.dumps(name, ensure_ascii=False)}"
    texts = {
        source: (starter / source).read_text("utf-8"),
        BOT_FILE: re.sub(r"(?m)^name = .*", lambda _: name_line, (starter / BOT_FILE).read_text("utf-8")),
        **(_engine_sources() if search and lang == "c" else {}),
    }
    _refuse_to_overwrite(folder, [file_name.partition("/")[0] for file_name in texts])
    for file_name, text in texts.items():
        (folder / file_name).parent.mkdir(parents=True, exist_ok=True)
        with (folder / file_name).open("x", encoding="utf-8", newline="\n") as file:
            file.write(text)

    first_opponent, next_opponent = ("greedy", "planner") if search else ("random", "greedy")
    bot = printable(_as_argument(folder))
    click.echo(
        f"Wrote {printable(str(folder / source))} and {printable(str(folder / BOT_FILE))}. Next:\n\n"
        f"  sphinx check {bot}\n"
        f"  sphinx match {bot} {first_opponent}\n\n"
        f"Then improve `score` in {source}, and try it against `{next_opponent}`."
    )
    settings = read_bot_file(folder / BOT_FILE)
    tool = (settings.build or settings.run)[0]
    # The referee falls back on its own Python.
    if lang != "python" and not shutil.which(tool):
        click.echo(f"Warning: `{tool}` is not on PATH. Install it before you run this bot.", err=True)


def _engine_sources() -> dict[str, str]:
    """Return the C files of the engine and of the one-player solution, by their path in a bot's folder."""
    parts = {
        "engine.c": ("the whole engine", list((files("sphinx_cli.engine") / "c").iterdir())),
        "one_player.c": (
            "what turns_alone.h declares",
            [files("sphinx_cli.opponents.master") / "c" / name for name in _SOLVER_FILES],
        ),
    }
    sources: dict[str, str] = {}
    for name, (what, paths) in parts.items():
        sources |= {path.name: path.read_text("utf-8") for path in paths}
        includes = sorted(f'#include "{path.name}"\n' for path in paths if path.name.endswith(".c"))
        sources[name] = f"/* Compile this file to get {what}. */\n" + "".join(includes)
    return {f"engine/{name}": text for name, text in sources.items()}


def _refuse_to_overwrite(folder: Path, names: list[str]) -> None:
    for path in (folder, *folder.parents):
        if (path.exists() or path.is_symlink()) and not path.is_dir():
            raise InputError(f"{printable(str(path))} is not a folder. Choose another DIR.")
    # In any letter case, as some file systems see it, and as bot.toml is looked for.
    wanted = {name.lower() for name in names}
    for path in sorted(folder.glob("*")):
        if path.name.lower() in wanted:
            raise InputError(f"{printable(str(path))} already exists. Choose another DIR, or move it away.")


def _as_argument(folder: Path) -> str:
    """Return a word that will be read as this folder, and not as a built-in bot or a flag."""
    text = str(folder)
    return system.quote_command([f"./{text}" if text in BUILTIN_NAMES or text.startswith("-") else text])

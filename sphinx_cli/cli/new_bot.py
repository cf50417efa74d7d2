import json
import re
import shlex
import shutil
from importlib.resources import files
from pathlib import Path

import click

from sphinx_cli.errors import InputError
from sphinx_cli.files.bot_file import BOT_FILE, read_bot_file
from sphinx_cli.opponents.builtin import BUILTIN_NAMES
from sphinx_cli.text import printable

SOURCES = {"python": "bot.py", "javascript": "bot.mjs", "c": "bot.c", "rust": "bot.rs", "java": "Bot.java"}


@click.command("new-bot")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--lang",
    type=click.Choice(list(SOURCES), case_sensitive=False),
    default="python",
    show_default=True,
    help="The starter's language.",
)
def command(folder: Path, lang: str) -> None:
    """Write a starter bot into DIR: one source file and a bot.toml. Afterwards DIR is a BOT.

    No file is ever overwritten.
    """
    starter, source = files("sphinx_cli.starters") / lang, SOURCES[lang]
    name = "-".join(printable(folder.resolve().name).split()) or "bot"
    name_line = f"name = {json.dumps(name, ensure_ascii=False)}"
    texts = {
        source: (starter / source).read_text("utf-8"),
        BOT_FILE: re.sub(r"(?m)^name = .*", lambda _: name_line, (starter / BOT_FILE).read_text("utf-8")),
    }
    _refuse_to_overwrite(folder, list(texts))
    folder.mkdir(parents=True, exist_ok=True)
    for file_name, text in texts.items():
        with (folder / file_name).open("x", encoding="utf-8") as file:
            file.write(text)

    bot = printable(_as_argument(folder))
    click.echo(
        f"Wrote {printable(str(folder / source))} and {printable(str(folder / BOT_FILE))}. Next:\n\n"
        f"  sphinx check {bot}\n"
        f"  sphinx match {bot} random\n\n"
        f"Then improve `score` in {source}, and try it against `greedy`."
    )
    settings = read_bot_file(folder / BOT_FILE)
    tool = (settings.build or settings.run)[0]
    # The referee falls back on its own Python.
    if lang != "python" and not shutil.which(tool):
        click.echo(f"Warning: `{tool}` is not on PATH. Install it before you run this bot.", err=True)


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
    """A word that will be read as this folder, and not as a built-in bot or a flag."""
    text = str(folder)
    return shlex.quote(f"./{text}" if text in BUILTIN_NAMES or text.startswith("-") else text)

"""`sphinx versions`: list, restore and prune the versions of a bot."""

import os
from pathlib import Path

import click

from sphinx_cli.entrants.versions import Archive, History
from sphinx_cli.errors import InputError
from sphinx_cli.files.bot_file import BOT_FILE, find_bot_file
from sphinx_cli.names import listed
from sphinx_cli.text import plural, printable
from sphinx_cli.ui.console.output import print_json, warn

_KEPT = 2  # the present version, and the one that `@last` means


@click.command("versions")
@click.argument("bot", required=False)
@click.option(
    "--restore", metavar="VERSION", help="Write this version's files to --out: a number, or `last`."
)
@click.option("--out", metavar="DIR", type=click.Path(path_type=Path), help="A new or empty folder.")
@click.option("--prune", is_flag=True, help="Delete old versions, except those that an unfinished run needs.")
@click.option(
    "--keep", type=click.IntRange(0), metavar="N", help=f"The newest versions that --prune keeps.  [{_KEPT}]"
)
@click.option(
    "--forget-missing", is_flag=True, help="Let --prune take an unfinished run that has gone for deleted."
)
@click.option("--json", "as_json", is_flag=True, help="Print the list as JSON.")
def command(
    bot: str | None,
    restore: str | None,
    out: Path | None,
    prune: bool,
    keep: int | None,
    forget_missing: bool,
    as_json: bool,
) -> None:
    """List the versions of the bot in the folder BOT, with their changes, their tests and their ratings.

    Each run keeps a bot's files as a version, which then plays as BOT@3 or BOT@last. Without BOT, this lists
    or prunes all bots.
    """
    if (restore is None) != (out is None) or (restore is not None and (prune or as_json or not bot)):
        raise click.UsageError("To restore a version, write: sphinx versions BOT --restore VERSION --out DIR")
    if not prune and (keep is not None or forget_missing):
        raise click.UsageError("--keep and --forget-missing belong to --prune. Add that, or leave them out.")
    archive = Archive()
    histories = [_history(archive, bot)] if bot else sorted(archive.histories(), key=lambda item: item.folder)
    if restore is not None and out:
        _restore(archive, Path(histories[0].folder), restore.removeprefix("@"), out)
        return
    if prune:
        _prune(archive, histories, _KEPT if keep is None else keep, forget_missing)
        histories = [archive.history(Path(history.folder)) for history in histories]
    _list(archive, histories, bool(bot), as_json, is_brief=prune)


def _history(archive: Archive, bot: str) -> History:
    folder = Path(os.path.expanduser(bot))
    folder = folder.parent if folder.name.lower() == BOT_FILE else folder
    history = archive.history_now(folder)
    if history.versions or (os.path.isdir(folder) and find_bot_file(folder)):
        return history
    raise InputError(
        printable(f"{bot} is no folder with a {BOT_FILE}, and only such a bot has versions. ")
        + "`sphinx versions` alone lists them all."
    )


def _restore(archive: Archive, folder: Path, label: str, out: Path) -> None:
    version = archive.find(folder, label)
    if outside := archive.restore(version, out):
        warn(f"Not restored, as they lie outside the bot's folder: {listed(outside)}.")
    click.echo(printable(f"Restored version {version.number} of {folder.name} into {out}"))


def _prune(archive: Archive, histories: list[History], keep: int, forget_missing: bool) -> None:
    from sphinx_cli.ui.console.versions import size_text

    before = archive.store.size()
    removed, unfinished = archive.prune([history.folder for history in histories], keep, forget_missing)
    freed = size_text(max(0, before - archive.store.size()))
    click.echo(f"Pruned {plural(removed, 'version')}, which freed {freed}.", err=True)
    for note in unfinished:
        advice = "" if os.path.exists(note.path) else " If you have deleted it, add --forget-missing."
        click.echo(printable(f"Kept what {note.path} needs, as it is unfinished.{advice}"), err=True)


def _list(archive: Archive, histories: list[History], is_one: bool, as_json: bool, is_brief: bool) -> None:
    from sphinx_cli.entrants.progress import read_progress
    from sphinx_cli.ui.console import versions as text

    if as_json and is_one:
        print_json(text.progress_json(read_progress(archive, histories[0]), archive.store))
    elif as_json:
        bots = [{"folder": history.folder, "versions": len(history.versions)} for history in histories]
        print_json({"bots": bots, **text.store_json(archive.store)})
    else:
        lines = [] if is_brief else text.bots_lines(histories)
        if is_one and not is_brief:
            progress = read_progress(archive, histories[0])
            warn(*progress.warnings)
            none_yet = ["It has no version yet. Each run that it plays keeps its files as one."]
            lines = list(text.progress_lines(progress)) if progress.versions else none_yet
        click.echo("\n".join([*lines, text.store_sentence(archive.store)]))

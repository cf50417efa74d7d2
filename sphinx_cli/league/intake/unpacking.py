"""Writes a submission's bot into a new folder. It makes only plain files and folders, all inside that one."""

import errno
import posixpath
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PureWindowsPath
from typing import IO

from attrs import evolve

from sphinx_cli import limits
from sphinx_cli.entrants.file_kinds import foreign_system, starts_like_archive, starts_like_program
from sphinx_cli.league.intake.item_kinds import (
    Mentions,
    is_archive,
    is_bot_file,
    is_code,
    is_document,
    speakers,
)
from sphinx_cli.league.intake.listing import ARCHIVE_ERRORS, Allowance, PathItem, Unusable, list_archive
from sphinx_cli.league.intake.locating import FoundBot, find_bot, listed_items
from sphinx_cli.league.intake.projects import Commands
from sphinx_cli.names import file_name
from sphinx_cli.process.system import IS_WINDOWS

SUBMISSION = Allowance(limits.SUBMISSION_FILES, limits.SUBMISSION_BYTES)

_LONGEST_LINK = 4096
_DISK_FULL = (errno.ENOSPC, errno.EDQUOT)


def unpack(items: list[PathItem], folder: Path, given: Commands) -> FoundBot:
    """Find the bot among `items`, and write it to `folder`. Raise Unusable if there is none."""
    with ExitStack() as stack:
        items, unopened = _open_archives(items, folder.parent, stack)
        clutter = [item for item in items if item.kind == "clutter"]
        items, links = _follow_links([item for item in items if item.kind != "clutter"])
        bot = find_bot(items, given)
        folder.mkdir()
        twice = []
        for item in bot.items:
            with _reading(item):
                path = folder.joinpath(*item.parts)
                twice += [item] if item.kind == "file" and path.is_file() else []
                _write(item, path)
        notes = [f"Left out what systems and tools make: {listed_items(clutter)}."] if clutter else []
        repeats = [f"It has {listed_items(twice)} more than once. The last was taken."] if twice else []
        return evolve(bot, notes=(*bot.notes, *notes), warnings=(*unopened, *links, *bot.warnings, *repeats))


def _check_limits(items: list[PathItem]) -> None:
    """Raise Unusable if the items are too many or too large, or if one would lie outside its folder."""
    if len(items) > SUBMISSION.files:
        raise SUBMISSION.too_many_files()
    if sum(item.size for item in items) > SUBMISSION.size:
        raise SUBMISSION.too_large()
    for item in items:
        if any(map(_leads_outside, item.parts)):
            raise Unusable(
                f"The path {item.shown} leads outside the submission's folder. "
                "Make the archive again, from inside the bot's folder."
            )
        if len(item.parts) > limits.PATH_DEPTH:
            raise Unusable(f"Its folders are nested deeper than the limit of {limits.PATH_DEPTH}.")


def _leads_outside(part: str) -> bool:
    # Windows drops dots and spaces at the end of a name, and has devices such as CON in every folder.
    is_device = IS_WINDOWS and (":" in part or file_name(part) == f"_{part}")
    return not part.strip(". ") or "\0" in part or is_device or bool(PureWindowsPath(part).drive)


def _open_archives(
    items: list[PathItem], scratch: Path, stack: ExitStack
) -> tuple[list[PathItem], list[str]]:
    """Replace archives by their content until a `bot.toml` shows. Archives beside one are the bot's data.

    One that cannot be opened spoils the submission only if the bot is not elsewhere. Else it gives a warning.
    """
    _check_limits(items)
    opened, spent, problems = 0, 0, list[Unusable]()
    for depth in range(limits.ARCHIVE_NESTING + 1):
        if any(map(is_bot_file, items)):
            break
        code = Mentions(speakers(items))
        archives = [item for item in items if is_archive(item) and item.parts[-1] not in code]
        if not archives and not any(map(is_code, items)):
            # It may have been renamed, to pass a platform's filter.
            archives = [
                item for item in items if not is_document(item) and starts_like_archive(item.head(512))
            ]
        if not archives:
            break
        if depth == limits.ARCHIVE_NESTING or (opened := opened + len(archives)) > limits.SUBMISSION_ARCHIVES:
            excess = (
                f"more archives than the limit of {limits.SUBMISSION_ARCHIVES}"
                if opened > limits.SUBMISSION_ARCHIVES
                else f"archives inside archives, deeper than the limit of {limits.ARCHIVE_NESTING}"
            )
            raise Unusable(f"It has {excess}. Send one zip file of the bot's folder.")
        items = [item for item in items if item not in archives]
        for archive in archives:
            try:
                content = _content_of(archive, scratch, stack)
            except Unusable as problem:
                problems.append(problem)
                continue
            spent += archive.size + sum(item.size for item in content)
            if spent > 2 * limits.ARCHIVE_NESTING * SUBMISSION.size:
                raise SUBMISSION.too_large()
            _check_limits(content)
            items += [item._replace(parts=archive.parts + item.parts) for item in content]
            _check_limits(items)
    if problems and not (any(map(is_bot_file, items)) or speakers(items)):
        raise problems[0]
    return items, [f"Left out an archive. {problem}" for problem in problems]


def _content_of(archive: PathItem, scratch: Path, stack: ExitStack) -> list[PathItem]:
    # A copy, because an archive is read out of order, which is slow inside another.
    copy = stack.enter_context(tempfile.TemporaryFile(dir=scratch))  # noqa: SIM115
    with _reading(archive):
        _copy(archive, copy)
    copy.seek(0)
    return stack.enter_context(list_archive(copy, archive.parts[-1], SUBMISSION, scratch))


def _follow_links(items: list[PathItem]) -> tuple[list[PathItem], list[str]]:
    """A link to a file of the submission becomes a copy. Any other could show a private file, and goes."""
    files = {"/".join(item.parts): item for item in items if item.kind == "file"}
    kept, dropped = list[PathItem](), list[PathItem]()
    for item in items:
        if item.kind == "link":
            target = posixpath.join(*item.parts[:-1], item.head(_LONGEST_LINK).decode(errors="replace"))
            if file := files.get(posixpath.normpath(target)):
                item = file._replace(parts=item.parts)
        (kept if item.kind in ("file", "folder") else dropped).append(item)
    _check_limits(kept)
    if not dropped:
        return kept, []
    names = listed_items(dropped)
    note = f"Left out {names}: links to folders or to outside files, and special files, are not taken."
    if not any(item.kind == "file" for item in kept):
        raise Unusable(note)
    return kept, [note]


def _write(item: PathItem, path: Path) -> None:
    if item.kind == "folder":
        path.mkdir(parents=True, exist_ok=True)
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w+b") as file:
        _copy(item, file)
        file.seek(0)
        # Zip tools and learning platforms lose the run bit.
        runnable = item.executable or starts_like_program(file.read(8))
    path.chmod(0o755 if runnable and not foreign_system(path) else 0o644)


def _copy(item: PathItem, target: IO[bytes]) -> None:
    """Neither zipfile nor tarfile gives more bytes than the size that was stated, and that was checked."""
    with item.open() as source:
        shutil.copyfileobj(source, target, 64 * limits.KIB)


@contextmanager
def _reading(item: PathItem) -> Iterator[None]:
    try:
        yield
    except (OSError, *ARCHIVE_ERRORS) as error:
        if isinstance(error, OSError) and error.errno in _DISK_FULL:
            raise  # the organiser's problem, not the student's
        cause = getattr(error, "strerror", None) or "The archive is damaged there"
        raise Unusable(f"{item.shown} cannot be unpacked. {cause}. Check it, and send it again.") from None

"""Builds a bot's folder when anything that the build depends on has changed."""

import hashlib
import json
import os
import platform
import stat
import tempfile
from collections.abc import Callable, Mapping, Set
from pathlib import Path

from filelock import FileLock

from sphinx_cli import limits
from sphinx_cli.entrants.bot_files import outside_files
from sphinx_cli.entrants.bot_folder import Stamp, entries_in, read_stamp, write_stamp
from sphinx_cli.entrants.file_kinds import is_text
from sphinx_cli.entrants.fingerprint import digests
from sphinx_cli.entrants.programs import why_not_runnable
from sphinx_cli.entrants.resolve import BrokenBot
from sphinx_cli.process import system
from sphinx_cli.process.children import Child, collect_output
from sphinx_cli.records.run import Entrant
from sphinx_cli.text import printable, printable_lines, shorten

_Entries = Mapping[str, os.stat_result]


def build_if_changed(entrant: Entrant, start_build: Callable[[], Child], confined: bool = False) -> None:
    """Run the bot's build with `start_build`, unless the last one is still good. Raises BrokenBot."""
    folder = Path(entrant.folder or "")
    # The same folder may be entered twice, and prepared by two workers at once.
    with FileLock(_lock_file(folder)):
        stamp, before = read_stamp(folder), entries_in(folder, entrant.name)
        # A bot that already has games is not built again for files that were added since: its build could
        # take them in, and make another program of it.
        relevant = {
            name: status
            for name, status in before.items()
            if not entrant.files or name in stamp.entries or name in entrant.files
        }
        if stamp.digest == _summary(entrant, relevant, stamp.outputs, confined):
            return
        if problem := why_not_runnable(entrant.build[0], is_tool=True, env=entrant.env):
            raise BrokenBot(entrant.name, f"It cannot be built. {problem}")
        status, output = collect_output(start_build(), limits.BUILD_SECONDS, limits.BUILD_OUTPUT_BYTES)
        log, after = printable_lines(output.decode(errors="replace")), entries_in(folder, entrant.name)
        outputs = _made(folder, before, after, confined) | (
            stamp.outputs if confined else stamp.outputs & set(after)
        )
        summary = _summary(entrant, after, outputs, confined) if status == 0 else None
        write_stamp(folder, Stamp(summary, frozenset(outputs), log, frozenset(after)))
    if status != 0:
        ending = f"took over {limits.BUILD_SECONDS} s" if status is None else system.describe_exit(status)
        command = shorten(printable(" ".join(entrant.build)), 400)
        raise BrokenBot(entrant.name, f"Its build, `{command}`, {ending}:\n{log}".rstrip())


def _lock_file(folder: Path) -> Path:
    """It lies outside the folder, which may be read-only, and in which a build could remove it."""
    # With the home folder in the digest, two users never compete for the ownership of one file.
    paths = os.fsencode(folder.resolve()) + os.fsencode(os.path.expanduser("~"))
    return Path(tempfile.gettempdir(), f"sphinx-build-{hashlib.sha256(paths).hexdigest()[:16]}.lock")


def _made(folder: Path, before: _Entries, after: _Entries, confined: bool) -> set[str]:
    """What a build created, and the programs that it replaced.

    Of a confined build, all that it changed or removed counts: otherwise it could block a resume by editing
    its own source.
    """
    made = set(after) - set(before)
    for name, old in before.items():
        new = after.get(name)
        is_touched = new is None or (new.st_mtime_ns, new.st_ctime_ns) != (old.st_mtime_ns, old.st_ctime_ns)
        if is_touched and not stat.S_ISDIR(old.st_mode) and (confined or not is_text(folder / name)):
            made.add(name)
    return made


def _summary(entrant: Entrant, entries: _Entries, outputs: Set[str], confined: bool) -> str:
    """A source counts by its content. Outputs and what links lead to can be huge, and count by their time."""
    folder = Path(entrant.folder or "")
    sources = [
        name for name, status in entries.items() if stat.S_ISREG(status.st_mode) and name not in outputs
    ]
    outside = (
        [] if confined else [name for name in outside_files(entrant, False, sources) if name not in entries]
    )
    versions: dict[str, str | int | None] = dict.fromkeys(sorted(entries))
    for name, status in entries.items():
        if os.path.isfile(folder / name) and not (confined and stat.S_ISLNK(status.st_mode)):
            versions[name] = (folder / name).stat().st_mtime_ns
    versions |= digests(folder, [*sources, *outside])
    described = json.dumps([platform.system(), platform.machine(), entrant.build, entrant.env, versions])
    return hashlib.sha256(described.encode()).hexdigest()

"""Builds a bot's folder when anything in it has changed."""

import hashlib
import json
import os
import platform
from collections.abc import Callable
from pathlib import Path

from sphinx_cli import limits
from sphinx_cli.entrants.fingerprint import BUILD_STAMP, digest, entries_in, read_stamp
from sphinx_cli.entrants.programs import why_not_runnable
from sphinx_cli.entrants.resolve import BrokenBot
from sphinx_cli.process import system
from sphinx_cli.process.children import Child, collect_output
from sphinx_cli.records.run import Entrant
from sphinx_cli.records.writer import replace_file
from sphinx_cli.text import printable, printable_lines


def build_if_changed(entrant: Entrant, start_build: Callable[[], Child]) -> None:
    folder = Path(entrant.folder or "")
    lock = os.open(folder, os.O_RDONLY)
    try:
        # The same folder may be entered twice, and prepared by two workers at once.
        system.wait_for_lock(lock)
        stamp, before = read_stamp(folder), _names(entrant, folder)
        outputs = set(stamp["outputs"])
        if stamp["digest"] == _summary(entrant, folder, before, outputs):
            return
        if problem := why_not_runnable(entrant.build[0], is_tool=True):
            raise BrokenBot(entrant.name, f"It cannot be built. {problem}")
        failure = _run_to_end(start_build())
        after = _names(entrant, folder)
        outputs = (after - before) | (after & outputs)
        summary = None if failure else _summary(entrant, folder, after, outputs)
        stamp = {"digest": summary, "outputs": sorted(outputs)}
        replace_file(folder / BUILD_STAMP, json.dumps(stamp).encode())
        if failure:
            raise BrokenBot(entrant.name, f"Its build, `{printable(' '.join(entrant.build))}`, {failure}")
    finally:
        os.close(lock)


def _names(entrant: Entrant, folder: Path) -> set[str]:
    return {str(path.relative_to(folder)) for path, _status in entries_in(folder, entrant.name)}


def _summary(entrant: Entrant, folder: Path, names: set[str], outputs: set[str]) -> str:
    contents = {name: _version(folder / name, name in outputs) for name in sorted(names)}
    described = json.dumps([platform.system(), platform.machine(), entrant.build, entrant.env, contents])
    return hashlib.sha256(described.encode()).hexdigest()


def _version(path: Path, is_output: bool) -> str | int | None:
    """A source counts by its content. Outputs and what links lead to can be huge, and count by their time."""
    if not os.path.isfile(path):
        return None
    return path.stat().st_mtime_ns if is_output or path.is_symlink() else digest(path)


def _run_to_end(child: Child) -> str | None:
    """How the build failed, with the start of its output; None if it succeeded."""
    status, output = collect_output(child, limits.BUILD_SECONDS, limits.BUILD_OUTPUT_BYTES)
    if status == 0:
        return None
    ending = f"took over {limits.BUILD_SECONDS} s" if status is None else system.describe_exit(status)
    return f"{ending}:\n{printable_lines(output.decode(errors='replace'))}".rstrip()

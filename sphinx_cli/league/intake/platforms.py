"""How learning platforms name each student's files in a download of all submissions."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from typing import Final, NamedTuple

# Moodle: `Novák Jan_123456_assignsubmission_file/bot.zip`, or `..._file_bot.zip` without folders.
_MOODLE: Final = re.compile(
    r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_(?:file|onlinetext|[a-z]+)(?:_(?P<file>.*))?"
)
# Blackboard: `Contest_jnovak_attempt_2026-01-05-23-30-00_bot.zip`, with a receipt `...-30-00.txt`.
_BLACKBOARD: Final = re.compile(
    r"(?P<name>.+_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|(?P<receipt>\.txt))?"
)
# Brightspace: `123456-78901 - Jan Novák - Jan 5, 2026 1130 PM`, as a folder or followed by ` - bot.zip`.
_BRIGHTSPACE: Final = re.compile(
    r"(?P<id>\d+)-\d+ - (?P<name>.+?) ?- (?P<time>.*?\d{4}.*?)(?: - (?P<file>.+))?"
)
# Canvas: `novakjan_123456_7890123_bot.zip`, with `LATE_` after the name if it was late.
# A link or a text that was typed in has no second number: `novakjan_123456_link.html`.
_CANVAS: Final = re.compile(
    r"(?P<name>[^_]+?)_(?:LATE_|late_)?(?P<id>\d+)_(?:\d{3,}_|(?=(?:link|text)\.html$))(?P<file>.+)"
)
_CANVAS_REPEAT: Final = re.compile(r"-\d+(?=\.[^.]+$)")  # a second upload of `bot.py` becomes `bot-1.py`
_BRIGHTSPACE_TIMES: Final = ("%b %d %Y %I%M %p", "%d %B %Y %I%M %p", "%d %b %Y %I%M %p", "%d %B %Y %H%M")
_CLASSROOM_SUFFIX: Final = "-submissions"


class Label(NamedTuple):
    """What a platform's file or folder name says."""

    name: str  # the student's
    platform_id: str  # what tells the student from a namesake
    file: str  # the name under which the student uploaded the file; empty for a folder
    attempt: str = ""  # sorts in order of time, on platforms that keep every attempt
    is_receipt: bool = False  # the platform's own note, and no part of the submission


def read_labels(names: Iterable[str]) -> dict[str, Label]:
    """Return a label for each of these file and folder names that a known platform has made."""
    names = list(names)
    prefix = _blackboard_prefix(names)
    return {name: label for name in names if (label := _read_label(name, prefix))}


def classroom_name(folder: str, repository: str) -> str:
    """Return the student in a GitHub Classroom path, `TASK-submissions/TASK-USER`; otherwise `repository`."""
    if folder.endswith(_CLASSROOM_SUFFIX):
        return repository.removeprefix(folder.removesuffix(_CLASSROOM_SUFFIX) + "-") or repository
    return repository


def _read_label(text: str, blackboard_prefix: str) -> Label | None:
    if found := _MOODLE.fullmatch(text):
        return Label(found["name"], found["id"], found["file"] or "")
    if found := _BLACKBOARD.fullmatch(text):
        user = found["name"].removeprefix(blackboard_prefix)
        return Label(user, user, found["file"] or "", found["time"], bool(found["receipt"]))
    if found := _BRIGHTSPACE.fullmatch(text):
        return Label(found["name"], found["id"], found["file"] or "", _brightspace_time(found["time"]))
    if found := _CANVAS.fullmatch(text):
        return Label(found["name"], found["id"], _CANVAS_REPEAT.sub("", found["file"]))
    return None


def _blackboard_prefix(names: list[str]) -> str:
    """Return the task's title with its underscore. It may hold underscores, and so may a user name."""
    titles = [found["name"].split("_")[:-1] for name in names if (found := _BLACKBOARD.fullmatch(name))]
    shared = ""
    for words in zip(*titles, strict=False):
        if len(set(words)) > 1:
            break
        shared += f"{words[0]}_"
    return shared


def _brightspace_time(text: str) -> str:
    """Return the time in a form that sorts, or nothing if it is in a language that is not known."""
    plain = " ".join(re.sub(r"[,.:_]", "", text).split())
    for form in _BRIGHTSPACE_TIMES:
        with suppress(ValueError):
            return datetime.strptime(plain, form).isoformat()
    return ""

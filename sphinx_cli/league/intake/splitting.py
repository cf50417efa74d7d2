"""Decides whether a folder or an archive is one submission or many, and what each is called.

Only what the organiser names is ever split. Whatever a student puts inside a submission stays theirs, so it
can neither add entrants nor replace another student's entry.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Final

from attrs import evolve, frozen

from sphinx_cli import limits
from sphinx_cli.league.intake.item_kinds import (
    Mentions,
    has_archive_name,
    is_archive,
    is_bot_file,
    is_code,
    is_document,
    is_runnable_source,
    speakers,
    stem,
)
from sphinx_cli.league.intake.listing import PathItem
from sphinx_cli.league.intake.platforms import SAKAI_OWN_FILES, Known, Label, read_labels
from sphinx_cli.records.league_entrants import Sender

# Names that say what a folder holds, and not whose it is.
_PROJECT_WORD: Final = (
    r"(?:my|the|our|sphinx|bot|player|agent|ai|src|source|code|app|project|submission|solution|assignment"
    r"|homework|hw|entry|work|files?|folder|nested|inner|untitled|desktop|documents|starter|python|java|rust"
    r"|main|master|tests?|lib|build|dist|final|latest|old|new|first|second|backup|copy|version|v|[\d\W_])"
)
_PROJECT_NAME: Final = re.compile(rf"{_PROJECT_WORD}+|.", re.IGNORECASE)
_VERSION_NAME: Final = re.compile(
    r"(?<![a-z])(?:old|new|final|latest|backup|copy|version|v ?\d)(?![a-z])", re.IGNORECASE
)
_COLLECTION_NAME: Final = re.compile(
    r"(?<![a-z])(?:entries|entrants|(?:re)?submissions|subs|downloads?|uploads|inbox|bots|students|class[a-z]?"
    r"|week|round|batch|late|all|moodle|canvas|gradebook)(?![a-z])",
    re.IGNORECASE,
)
# Loose files that come with a download, and are nobody's submission.
_PAPERWORK: Final = re.compile(
    r"\..*|(?:readme|licen[cs]e|notes?|index|requirements)(?:\.(?:txt|md|rst|html?|pdf))?"
    r"|.*\.(?:csv|xlsx?|ods|ya?ml|json|log)",
    re.IGNORECASE,
)
_CANVAS_REPEAT: Final = re.compile(r"-\d+(?=\.[^.]+$|$)")  # a second upload of `bot.py` becomes `bot-1.py`
_PLATFORM_FILE: Final = re.compile(r"index\.html|grades\.(?:csv|xlsx?)|submission_metadata\.yml")
_SURELY_A_CLASS = 4  # no student hands in this many bots side by side


@frozen(kw_only=True)
class Submission:
    """What one student handed in, not yet unpacked."""

    name: str
    label: Label | None = None  # if a platform named it
    source: str  # the file or folder that it came as
    items: list[PathItem]
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


@frozen(kw_only=True)
class Context:
    """What helps to read a folder or an archive, apart from its content."""

    is_entrant: Callable[[str], bool]  # whether the league already has an entrant of this name
    known: Known
    one_of_many: bool  # see `are_one_each`
    skipped: Callable[[str], None]  # is told the name of each loose file that is nobody's submission


def are_one_each(names: Iterable[str]) -> bool:
    """Return whether the organiser has named so many paths that each is one submission, as in `entries/*`."""
    return sum(not _COLLECTION_NAME.search(name) for name in names) >= _SURELY_A_CLASS


def is_nobodys_name(name: str) -> bool:
    """Return whether a name, such as `my_bot_v2`, says what a file is and not whose."""
    return bool(_PROJECT_NAME.fullmatch(name[: limits.KIB]))


def is_download_name(name: str) -> bool:
    """Return whether a name, such as `week2`, is that of a folder or an archive of submissions."""
    return bool(_COLLECTION_NAME.search(name))


def split(
    name: str, source: str, items: list[PathItem], is_folder: bool, context: Context
) -> list[Submission]:
    """Return the submissions among `items`, the content of the folder or archive `source`.

    If it is a single submission, that is called `name`.
    """
    whole = [Submission(name=name, source=source, items=items)]
    wrappers = [name]
    while True:
        children = _children(items)
        if any(is_bot_file(item) for item in items if len(item.parts) == 1):
            break
        content = [child for child in children if not _is_paperwork(child, children[child])]
        labels = read_labels(children, wrappers[-1], context.known)
        # A student's own `net_2_100_final.npz` looks like a file from Canvas.
        if (
            2 * len(labels) > len(content)
            or any(label.platform != "canvas" for label in labels.values())
            or (labels and is_download_name(wrappers[-1]))
        ):
            return list(_collection(children, labels, context))
        if context.is_entrant(name) and not _COLLECTION_NAME.search(name):
            return whole
        if len(content) == 1 and _is_folder(children[content[0]]) and len(wrappers) <= limits.PATH_DEPTH:
            wrappers.append(content[0])
            items = _inside(children[content[0]])
        elif _is_collection({child: children[child] for child in content}, wrappers, is_folder, context):
            return list(_collection(children, {}, context))
        else:
            break
    if len(wrappers) > 1:
        inner = wrappers[1]
        if _names_the_student(inner, name, is_folder and len(wrappers) == 2, context):
            return [Submission(name=inner, source=inner, items=whole[0].items)]
    return whole


def labelled_submissions(
    children: dict[str, list[PathItem]], labels: dict[str, Label]
) -> Iterator[Submission]:
    """Yield one submission per student from a platform's files and folders. Only the last attempt counts."""
    by_student: defaultdict[tuple[Sender, ...], dict[str, Label]] = defaultdict(dict)
    for child, label in labels.items():
        by_student[label.senders][child] = label
    for uploads in by_student.values():
        work = {child: label for child, label in uploads.items() if not label.is_receipt} or uploads
        latest = max(work.values(), key=lambda label: label.attempt)
        notes, warnings = list[str](), list[str]()
        if len(work) < len(uploads) and latest.platform in ("moodle", "canvas"):
            notes.append("Left out the text or link that was typed in beside the files.")
        # Canvas gives the last attempt alone, with a number for each file.
        if latest.platform != "canvas" and len(attempts := {label.attempt for label in work.values()}) > 1:
            with_bot = [
                label for child, label in work.items() if _may_hold_bot(_uploaded(children[child], label))
            ]
            chosen = max(with_bot or [latest], key=lambda label: label.attempt)
            if chosen.attempt == latest.attempt:
                notes.append(f"Of its {len(attempts)} attempts, the last was taken.")
            else:
                warnings.append(f"Its last attempt holds no bot, so that of {chosen.attempt[:10]} was taken.")
            work, latest = (
                {child: label for child, label in work.items() if label.attempt == chosen.attempt},
                chosen,
            )
        # Attempts whose times cannot be ordered stay apart, and are then found to be ambiguous.
        apart = sum(_is_folder(children[child]) for child in work) > 1
        items = [
            item
            for child, label in work.items()
            for item in (children[child] if apart else _uploaded(children[child], label))
        ]
        if latest.platform == "canvas":
            items = list(_without_repeat_numbers(items, notes))
        yield Submission(
            name=" & ".join(sender.name for sender in latest.senders),
            label=evolve(latest, late=any(label.late for label in work.values())),
            source=next(iter(work)),
            items=items,
            notes=tuple(notes),
            warnings=tuple(warnings),
        )


def _uploaded(items: list[PathItem], label: Label) -> list[PathItem]:
    """Return a platform's file or folder as the student uploaded it."""
    if not _is_folder(items):
        return [item._replace(parts=(label.file,) if label.file else item.parts) for item in items]
    inside = _inside(items)
    if label.platform == "sakai":
        return [item for item in inside if not SAKAI_OWN_FILES.fullmatch(item.parts[0])]
    return inside


def _may_hold_bot(items: list[PathItem]) -> bool:
    return any(item.kind == "file" and not is_document(item) for item in items)


def _without_repeat_numbers(items: list[PathItem], notes: list[str]) -> Iterator[PathItem]:
    """Take off the number that Canvas adds, unless it may be the student's own, as in `layer-1.txt`."""
    bare = [_CANVAS_REPEAT.sub("", item.parts[-1]) for item in items]
    code = Mentions(item._replace(parts=(name,)) for item, name in zip(items, bare, strict=True))
    for item, name in zip(items, bare, strict=True):
        renamed = item._replace(parts=(name,))
        is_used_as_it_is = item.parts[-1] in code or stem(item.parts[-1]) in code
        is_meant = (is_code(renamed) or name in code) and not is_used_as_it_is
        if name != item.parts[-1] and bare.count(name) == 1 and is_meant:
            notes.append(f"Took {item.shown} as {renamed.shown}: Canvas numbers a second upload.")
            item = renamed
        yield item


def _collection(
    children: dict[str, list[PathItem]], labels: dict[str, Label], context: Context
) -> Iterator[Submission]:
    yield from labelled_submissions(children, labels)
    plain = {child: items for child, items in children.items() if child not in labels}
    names = {child: child if _is_folder(items) else stem(child) for child, items in plain.items()}
    documents = {
        child
        for child, items in plain.items()
        if not (_is_folder(items) or is_archive(items[0]) or is_runnable_source(items[0]))
    }
    with_code = tuple(
        f"{name}{end}" for child, name in names.items() if child not in documents for end in "._- "
    )
    for child, items in plain.items():
        # `ada_report.pdf` beside `ada.zip` is Ada's.
        if _is_paperwork(child, items) or (child in documents and child.startswith(with_code)):
            if not (child.startswith(".") or (labels and _PLATFORM_FILE.fullmatch(child))):
                context.skipped(child)
        else:
            # A path that leads out of the archive stays whole, so that unpacking refuses it.
            content = _inside(items) if _is_folder(items) and child.strip(".") else items
            yield Submission(name=names[child], source=child, items=content)


def _is_collection(
    children: dict[str, list[PathItem]], wrappers: list[str], is_folder: bool, context: Context
) -> bool:
    """Return whether `children`, which lie inside the nested `wrappers`, are one submission each."""
    is_top = len(wrappers) == 1
    is_named_so = bool(_COLLECTION_NAME.search(wrappers[-1])) and (is_top or not context.one_of_many)
    if len(children) == 1:
        [(child, items)] = children.items()
        is_plain_folder = is_folder and is_top and (_is_packed(items) or context.is_entrant(stem(child)))
        return (is_top or is_named_so) and _names_the_student(
            stem(child), wrappers[-1], is_plain_folder, context
        )
    bots = list(islice((child for child, items in children.items() if _holds_bot(items)), _SURELY_A_CLASS))
    students = [child for child in bots if not _PROJECT_NAME.fullmatch(stem(child))]
    if is_named_so and is_top:
        return len(bots) != 1 or bool(students)
    if len(bots) == _SURELY_A_CLASS or (is_named_so and len(bots) > 1):
        return True
    if context.one_of_many or not bots:
        return False
    if not (is_folder and is_top):
        return len(students) > 1
    if len(bots) == 1:
        return bool(students) and _is_packed(children[bots[0]])
    return not any(map(_VERSION_NAME.search, bots))


def _names_the_student(inner: str, outer: str, is_plain_folder: bool, context: Context) -> bool:
    """Return whether one bot in `outer/inner` is like `week2/ada`, and not like `ada/mybot`."""
    may_be_student = context.is_entrant(inner) or not _PROJECT_NAME.fullmatch(inner)
    if _COLLECTION_NAME.search(outer):
        return may_be_student
    return (
        may_be_student and is_plain_folder and not context.one_of_many and outer.lower() not in inner.lower()
    )


def _is_packed(items: list[PathItem]) -> bool:
    return any(
        is_bot_file(item) or has_archive_name(item) or (len(items) == 1 and is_archive(item))
        for item in items
    )


def _holds_bot(items: list[PathItem]) -> bool:
    return _is_packed(items) or bool(speakers(items))


def _children(items: list[PathItem]) -> dict[str, list[PathItem]]:
    children = defaultdict(list)
    for item in items:
        if item.kind != "clutter" or len(item.parts) > 1:
            children[item.parts[0]].append(item)
    return dict(children)


def _inside(items: list[PathItem]) -> list[PathItem]:
    return [item._replace(parts=item.parts[1:]) for item in items if len(item.parts) > 1]


def _is_folder(items: list[PathItem]) -> bool:
    return any(len(item.parts) > 1 or item.kind == "folder" for item in items)


def _is_paperwork(child: str, items: list[PathItem]) -> bool:
    if _is_folder(items):
        return child.startswith(".") and child != ".."
    return bool(_PAPERWORK.fullmatch(child))

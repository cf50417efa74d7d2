"""Decides whether a folder or an archive is one submission or many, and what each is called.

Only what the organiser names is ever split. Whatever a student puts inside a submission stays theirs, so it
can neither add entrants nor replace another student's entry.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Final

from attrs import frozen

from sphinx_cli import limits
from sphinx_cli.league.intake.item_kinds import has_archive_name, is_bot_file, is_runnable_source, stem
from sphinx_cli.league.intake.listing import PathItem
from sphinx_cli.league.intake.platforms import Label, classroom_name, read_labels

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
_SPEAKS_PROTOCOL: Final = re.compile(rb"sphinxok|sphinx_cli.*\brun\b|kit\.run\(")
_SOURCES_READ = 20  # per folder, to tell whether it holds a bot
_SURELY_A_CLASS = 4  # no student hands in this many bots side by side


@frozen(kw_only=True)
class Submission:
    """What one student handed in, not yet unpacked."""

    name: str
    platform_id: str = ""
    source: str  # the file or folder that it came as
    items: list[PathItem]
    notes: tuple[str, ...] = ()


@frozen(kw_only=True)
class Context:
    """What helps to read a folder or an archive, apart from its content."""

    is_entrant: Callable[[str], bool]  # whether the league already has an entrant of this name
    one_of_many: bool  # see `are_one_each`
    skipped: Callable[[str], None]  # is told the name of each loose file that is nobody's submission


def are_one_each(names: Iterable[str]) -> bool:
    """Return whether the organiser has named so many paths that each is one submission, as in `entries/*`."""
    return sum(not _COLLECTION_NAME.search(name) for name in names) >= _SURELY_A_CLASS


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
        if read_labels(children):
            return list(_collection(children, wrappers[-1], context))
        if context.is_entrant(name) and not _COLLECTION_NAME.search(name):
            return whole
        content = [child for child in children if not _is_paperwork(child, children[child])]
        if len(content) == 1 and _is_folder(children[content[0]]) and len(wrappers) <= limits.PATH_DEPTH:
            wrappers.append(content[0])
            items = _inside(children[content[0]])
        elif _is_collection({child: children[child] for child in content}, wrappers, is_folder, context):
            return list(_collection(children, wrappers[-1], context))
        else:
            break
    if len(wrappers) > 1:
        inner = classroom_name(name, wrappers[1])
        if _names_the_student(inner, name, is_folder and len(wrappers) == 2, context):
            return [Submission(name=inner, source=wrappers[1], items=whole[0].items)]
    return whole


def labelled_submissions(
    children: dict[str, list[PathItem]], labels: dict[str, Label]
) -> Iterator[Submission]:
    """Yield one submission per student from a platform's files and folders. Only the last attempt counts."""
    by_student: defaultdict[str, list[tuple[str, Label]]] = defaultdict(list)
    for child, label in labels.items():
        by_student[f"{label.platform_id} {label.name}"].append((child, label))
    for uploads in by_student.values():
        attempts = {label.attempt for _, label in uploads}
        uploads = [(child, label) for child, label in uploads if label.attempt == max(attempts)]
        uploads = [(child, label) for child, label in uploads if not label.is_receipt] or uploads
        items: list[PathItem] = []
        for child, label in uploads:
            if _is_folder(children[child]):
                # Attempts whose times cannot be ordered stay apart, and are then found to be ambiguous.
                items += children[child] if len(uploads) > 1 else _inside(children[child])
            else:
                items += [item._replace(parts=(label.file or child,)) for item in children[child]]
        child, label = uploads[0]
        notes = (f"Of its {len(attempts)} attempts, the last was taken.",) if len(attempts) > 1 else ()
        yield Submission(
            name=label.name, platform_id=label.platform_id, source=child, items=items, notes=notes
        )


def _collection(children: dict[str, list[PathItem]], folder: str, context: Context) -> Iterator[Submission]:
    labels = read_labels(children)
    yield from labelled_submissions(children, labels)
    plain = {child: items for child, items in children.items() if child not in labels}
    names = {child: child if _is_folder(items) else stem(child) for child, items in plain.items()}
    documents = {
        child
        for child, items in plain.items()
        if not (_is_folder(items) or has_archive_name(items[0]) or is_runnable_source(items[0]))
    }
    with_code = {name for child, name in names.items() if child not in documents}
    for child, items in plain.items():
        if _is_paperwork(child, items) or (child in documents and names[child] in with_code):
            if not child.startswith("."):
                context.skipped(child)
        else:
            # A path that leads out of the archive stays whole, so that unpacking refuses it.
            content = _inside(items) if _is_folder(items) and child.strip(".") else items
            yield Submission(name=classroom_name(folder, names[child]), source=child, items=content)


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
    return any(is_bot_file(item) or has_archive_name(item) for item in items)


def _holds_bot(items: list[PathItem]) -> bool:
    if _is_packed(items):
        return True
    sources = islice(filter(is_runnable_source, items), _SOURCES_READ)
    return any(_SPEAKS_PROTOCOL.search(item.head(64 * limits.KIB)) for item in sources)


def _children(items: list[PathItem]) -> dict[str, list[PathItem]]:
    children = defaultdict(list)
    for item in items:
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

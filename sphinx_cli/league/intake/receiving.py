"""From a path that the organiser names to unpacked bot folders, one for each student."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from hashlib import file_digest, sha256
from pathlib import Path

import orjson
from attrs import evolve, frozen

from sphinx_cli import limits
from sphinx_cli.files.bot_file import BOT_FILE, read_bot_file
from sphinx_cli.league.intake.item_kinds import Mentions, is_archive, is_document, stem
from sphinx_cli.league.intake.listing import (
    Allowance,
    PathItem,
    Unusable,
    file_item,
    list_archive,
    list_folder,
)
from sphinx_cli.league.intake.platforms import Label, read_labels
from sphinx_cli.league.intake.projects import Commands
from sphinx_cli.league.intake.repairs import repair
from sphinx_cli.league.intake.requirements import library_notes
from sphinx_cli.league.intake.splitting import Context, Submission, labelled_submissions, split
from sphinx_cli.league.intake.unpacking import SUBMISSION, unpack
from sphinx_cli.names import normalised

_DOWNLOAD = Allowance(limits.DOWNLOAD_FILES, limits.DOWNLOAD_BYTES)


@frozen(kw_only=True)
class Found:
    """One student's submission, and where it lies. It has either `items` or a `problem`."""

    submission: Submission
    path: Path  # as the organiser can name it
    is_part: bool = False  # whether `path` holds others' submissions too
    found_in: str = ""  # the name of the folder or archive that held it
    problem: str = ""


@frozen(kw_only=True)
class Unpacked:
    """A bot folder with a `bot.toml`, or the reason why there is none."""

    folder: Path | None = None
    problem: str = ""
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    digest: str = ""  # of its files, but for documents that its code does not name
    whole_digest: str = ""  # of all its files, as a league of format 1 stored it
    code_digest: str = ""  # as `digest`, without the name in bot.toml
    documents: tuple[str, ...] = ()  # the paths of those documents


class Intake:
    """Finds submissions, and unpacks them under `staging`. It never reads the folder `private`.

    Downloads stay open until `stack` is closed.
    """

    def __init__(self, staging: Path, private: Path, context: Context, stack: ExitStack) -> None:
        self._staging = staging
        self._private = private.resolve()
        self._context = context
        self._stack = stack

    def find(self, path: Path, is_one: bool = False) -> list[Found]:
        """Return each submission at `path`. If it `is_one`, all of it is one submission."""
        if path.name.lower() == BOT_FILE and path.is_file():
            path = path.parent
        named_as, real = path.absolute(), path.resolve()
        source = normalised(real.name if named_as.name in ("", "..") else named_as.name)
        with ExitStack() as opened:
            try:
                submissions = self._submissions(real, source, is_one, opened)
                _refuse_huge_download(submissions)
            except Unusable as problem:
                nothing = Submission(name=source if real.is_dir() else stem(source), source=source, items=[])
                return [Found(submission=nothing, path=path, found_in=real.parent.name, problem=str(problem))]
            if any(submission.source != source for submission in submissions):
                self._stack.enter_context(opened.pop_all())
        return [
            Found(submission=one, path=path, is_part=True, found_in=source)
            if one.source != source
            else Found(submission=one, path=path, found_in=real.parent.name)
            for one in submissions
        ]

    def find_labelled(self, paths: list[Path]) -> tuple[list[Found], set[Path]]:
        """Return one submission per student from what a platform named, as `download/*` gives it.

        Also return the paths that these are made of.
        """
        found, used = list[Found](), set[Path]()
        for folder in dict.fromkeys(path.parent for path in paths):
            given = {normalised(path.name): path for path in paths if path.parent == folder}
            labels = {name: label for name, label in self._labels_in(folder).items() if name in given}
            children = {name: self._items_at(given[name], name) for name in labels}
            used |= {given[name] for name in labels}
            found += [
                Found(submission=one, path=folder, is_part=True, found_in=folder.resolve().name)
                for one in labelled_submissions(children, labels)
            ]
        return found, used

    def unpack(self, found: Found, given: Commands) -> Unpacked:
        """Unpack a submission into a new folder, with the commands that the organiser has `given`."""
        if found.problem:
            return Unpacked(problem=found.problem)
        folder, submission = Path(tempfile.mkdtemp(dir=self._staging)) / "bot", found.submission
        try:
            bot = unpack(submission.items, folder, given)
            try:
                notes = (*submission.notes, *repair(folder, bot, given), *bot.notes)
                lacking = tuple(library_notes(folder))
            except OSError as error:
                raise Unusable(f"Its files cannot be put in order: {error.strerror}.") from None
        except Unusable as problem:
            shutil.rmtree(folder.parent)
            return Unpacked(problem=str(problem), warnings=submission.warnings)
        warnings = (*submission.warnings, *bot.warnings)
        return _with_digests(Unpacked(folder=folder, notes=(*notes, *lacking), warnings=warnings), folder)

    def _items_at(self, path: Path, name: str) -> list[PathItem]:
        itself = file_item(path, (name,), path.stat())
        try:
            inside = list_folder(path, _DOWNLOAD, self._private) if itself.kind == "folder" else []
        except Unusable:
            inside = []  # it is then explained as an empty submission
        return [itself, *(item._replace(parts=(name, *item.parts)) for item in inside)]

    def _labels_in(self, folder: Path) -> dict[str, Label]:
        """A name is read together with its neighbours, such as a receipt or Gradescope's list of students."""
        try:
            children = {
                name: [
                    file_item(path, (name,), path.lstat()),
                    *(
                        file_item(stamp, (name, stamp.name), stamp.lstat())
                        for stamp in path.glob("timestamp.txt")
                    ),
                ]
                for path in sorted(folder.iterdir())
                if (name := normalised(path.name))
            }
        except OSError:
            return {}
        return read_labels(children, folder.resolve().name, self._context.known)

    def _submissions(self, path: Path, source: str, is_one: bool, opened: ExitStack) -> list[Submission]:
        itself = file_item(path, (source,), path.stat())
        is_folder = itself.kind == "folder"
        name = source if is_folder else stem(source)
        own = read_labels({source: [itself], path.parent.name: []}, path.parent.name, self._context.known)
        if source in own:
            return list(labelled_submissions({source: self._items_at(path, source)}, {source: own[source]}))
        label = own.get(path.parent.name)
        if is_folder:
            items = list_folder(path, _DOWNLOAD, self._private)
        elif is_archive(itself) and not (is_one or label):
            try:
                file = opened.enter_context(path.open("rb"))
            except OSError as error:
                raise Unusable(f"It cannot be read: {error.strerror}.") from None
            items = opened.enter_context(list_archive(file, source, _DOWNLOAD, self._staging))
        else:
            items, is_one = [itself], True
        if is_one or label:
            return [
                Submission(
                    name=label.senders[0].name if label else name, label=label, source=source, items=items
                )
            ]
        if is_folder and (download := self._lone_download(path, items, opened)):
            return download
        submissions = split(name, source, items, is_folder, self._context)
        if not is_folder and len(submissions) == 1 and submissions[0].items is items:
            return [evolve(submissions[0], items=[itself])]  # to be opened under a submission's limits
        return submissions

    def _lone_download(self, folder: Path, items: list[PathItem], opened: ExitStack) -> list[Submission]:
        """Return the submissions if the folder holds nothing but the archive that a platform made."""
        items = [item for item in items if item.kind != "clutter"]
        if len(items) != 1 or not is_archive(items[0]) or self._context.one_of_many:
            return []
        [name] = items[0].parts
        try:
            inside = self._submissions(folder / name, name, False, opened)
        except (Unusable, FileNotFoundError):
            return []  # it is reported when it is unpacked as a student's
        return inside if any(submission.label for submission in inside) else []


def digest_of(value: object) -> str:
    """Return a digest of anything that JSON can hold."""
    return sha256(orjson.dumps(value, option=orjson.OPT_SORT_KEYS)).hexdigest()[:32]


def _with_digests(unpacked: Unpacked, folder: Path) -> Unpacked:
    """Times and run bits do not count, and nor does a report beside the bot."""
    items = list(_files_in(folder))
    code = Mentions(items)
    whole, needed, documents = {}, {}, []
    for item in items:
        path = "/".join(item.parts)
        with (folder / path).open("rb") as file:
            whole[ascii(path)] = file_digest(file, "sha256").hexdigest()
        if is_document(item) and item.parts[-1] not in code:
            documents.append(path)
        else:
            needed[ascii(path)] = whole[ascii(path)]
    bot = read_bot_file(folder / BOT_FILE)
    sources = {name: digest for name, digest in needed.items() if name != ascii(BOT_FILE)}
    return evolve(
        unpacked,
        digest=digest_of(needed),
        whole_digest=digest_of(whole),
        code_digest=digest_of([sources, bot.build, bot.run, bot.options, bot.env]),
        documents=tuple(documents),
    )


def _files_in(folder: Path) -> Iterator[PathItem]:
    for path in sorted(filter(Path.is_file, folder.rglob("*"))):
        yield file_item(path, path.relative_to(folder).parts, path.stat())


def _refuse_huge_download(submissions: list[Submission]) -> None:
    """A submission that is too large by itself does not count here: it is refused alone."""
    sizes = (sum(item.size for item in submission.items) for submission in submissions)
    if len(submissions) > limits.ENTRANTS:
        problem = f"holds {len(submissions):,} submissions, more than the limit of {limits.ENTRANTS:,}"
    elif sum(size for size in sizes if size <= SUBMISSION.size) > _DOWNLOAD.size:
        problem = f"is larger than the limit of {_DOWNLOAD.size // limits.MIB:,} MiB, once unpacked"
    else:
        return
    raise Unusable(f"It {problem}. Add it in parts.")

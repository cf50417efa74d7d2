"""From a path that the organiser names to unpacked bot folders, one for each student."""

import shutil
import tempfile
import unicodedata
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from attrs import evolve, frozen

from sphinx_cli import limits
from sphinx_cli.errors import InputError
from sphinx_cli.files.bot_file import BOT_FILE
from sphinx_cli.league.intake.item_kinds import has_archive_name, stem
from sphinx_cli.league.intake.listing import (
    Allowance,
    PathItem,
    Unusable,
    file_item,
    list_archive,
    list_folder,
)
from sphinx_cli.league.intake.platforms import classroom_name, read_labels
from sphinx_cli.league.intake.repairs import repair
from sphinx_cli.league.intake.requirements import library_notes
from sphinx_cli.league.intake.splitting import Context, Submission, labelled_submissions, split
from sphinx_cli.league.intake.unpacking import SUBMISSION, unpack
from sphinx_cli.text import printable

_DOWNLOAD = Allowance(limits.DOWNLOAD_FILES, limits.DOWNLOAD_BYTES)


@frozen(kw_only=True)
class Received:
    """One student's submission: a bot folder with a `bot.toml`, or the reason why there is none."""

    name: str
    platform_id: str = ""
    source: str  # the name of the file or folder that it came as
    found_in: str = ""  # the name of the folder or archive that held it
    folder: Path | None = None
    problem: str = ""
    notes: tuple[str, ...] = ()


class Intake:
    """Unpacks submissions into new folders under `staging`. It never reads the folder `private`."""

    def __init__(self, staging: Path, private: Path, context: Context) -> None:
        self._staging = staging
        self._private = private.resolve()
        self._context = context

    def receive(self, path: Path, name: str = "") -> Iterator[Received]:
        """Yield each submission at `path`. With a `name`, all of it is one submission of that name."""
        if path.name.lower() == BOT_FILE and path.is_file():
            path = path.parent
        named_as, path = path.absolute(), path.resolve()
        source = path.name if named_as.name in ("", "..") else named_as.name
        with ExitStack() as stack:
            try:
                submissions = self._submissions(path, source, bool(name), stack)
            except Unusable as problem:
                own_name = name or (source if path.is_dir() else stem(source))
                yield Received(name=own_name, source=source, found_in=path.parent.name, problem=str(problem))
                return
            _refuse_huge_download(path, submissions)
            for submission in submissions:
                found_in = path.parent.name if submission.source == source else source
                yield self._unpacked(evolve(submission, name=name or submission.name), found_in)

    def receive_labelled(self, paths: list[Path]) -> Iterator[Received]:
        """Yield one submission per student from loose files that a platform named, as `download/*` gives."""
        children = {path.name: [file_item(path, (path.name,), path.stat())] for path in paths}
        for submission in labelled_submissions(children, read_labels(children)):
            yield self._unpacked(submission, "")

    def _submissions(self, path: Path, source: str, is_one: bool, stack: ExitStack) -> list[Submission]:
        itself = file_item(path, (source,), path.stat())
        is_folder, labels = itself.kind == "folder", read_labels([source, path.parent.name])
        label = labels.get(source) or labels.get(path.parent.name)
        if is_folder:
            items = list_folder(path, _DOWNLOAD, self._private)
        elif has_archive_name(itself) and not (is_one or label):
            try:
                file = stack.enter_context(path.open("rb"))
            except OSError as error:
                raise Unusable(f"It cannot be read: {error.strerror}.") from None
            items = stack.enter_context(list_archive(file, source, _DOWNLOAD))
        else:
            items, is_one = [itself], True
        if label:
            return [Submission(name=label.name, platform_id=label.platform_id, source=source, items=items)]
        name = classroom_name(path.parent.name, source if is_folder else stem(source))
        if is_one:
            return [Submission(name=name, source=source, items=items)]
        if is_folder and (download := self._lone_download(path, items, stack)):
            return download
        submissions = split(name, source, items, is_folder, self._context)
        if not is_folder and len(submissions) == 1 and submissions[0].items is items:
            return [evolve(submissions[0], items=[itself])]  # to be opened under a submission's limits
        return submissions

    def _lone_download(self, folder: Path, items: list[PathItem], stack: ExitStack) -> list[Submission]:
        """Return the submissions if the folder holds nothing but the archive that a platform made."""
        if len(items) != 1 or not has_archive_name(items[0]) or self._context.one_of_many:
            return []
        [name] = items[0].parts
        try:
            inside = self._submissions(folder / name, name, False, stack)
        except Unusable:
            return []  # it is reported when it is unpacked as a student's
        return inside if any(submission.platform_id for submission in inside) else []

    def _unpacked(self, submission: Submission, found_in: str) -> Received:
        received = Received(
            name=unicodedata.normalize("NFC", submission.name),
            platform_id=submission.platform_id,
            source=submission.source,
            found_in=found_in,
            notes=submission.notes,
        )
        folder = Path(tempfile.mkdtemp(dir=self._staging)) / "bot"
        try:
            bot, notes = unpack(submission.items, folder)
            try:
                notes += [*repair(folder, bot), *library_notes(folder)]
            except OSError as error:
                raise Unusable(f"Its files cannot be put in order: {error.strerror}.") from None
        except Unusable as problem:
            shutil.rmtree(folder.parent)
            return evolve(received, problem=str(problem))
        return evolve(received, folder=folder, notes=(*received.notes, *notes))


def _refuse_huge_download(path: Path, submissions: list[Submission]) -> None:
    """A submission that is too large by itself does not count here: it is refused alone."""
    sizes = (sum(item.size for item in submission.items) for submission in submissions)
    if len(submissions) > limits.ENTRANTS:
        problem = f"holds {len(submissions):,} submissions, more than the limit of {limits.ENTRANTS:,}"
    elif sum(size for size in sizes if size <= SUBMISSION.size) > _DOWNLOAD.size:
        problem = f"is larger than the limit of {_DOWNLOAD.size // limits.MIB:,} MiB, once unpacked"
    else:
        return
    raise InputError(printable(f"{path} {problem}. Add it in parts."))

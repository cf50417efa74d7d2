"""How learning platforms name each student's files in a download of all submissions.

This only reads what a name says. Whose the submission is, `league/matching.py` decides, by one rule for all.
"""

import csv
import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from datetime import datetime
from typing import Final, NamedTuple

from attrs import evolve, frozen

from sphinx_cli import limits
from sphinx_cli.league.intake.listing import PathItem
from sphinx_cli.records.league_entrants import Sender
from sphinx_cli.text import decode_text

# `Novák Jan_123456_assignsubmission_file/bot.zip`, or `..._file_bot.zip` without folders. A group has its own
# name and number there, and under anonymous marking everybody is called `Participant`.
_MOODLE: Final = re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_(?P<kind>[a-z]+)(?:_(?P<file>.*))?")
_MOODLE_ANONYMOUS: Final = re.compile(r"Participante?|Teilnehmer.{0,6}|Deelnemer|Partecipante|Uczestnik")
# `Contest_jnovak_attempt_2026-01-05-23-30-00_bot.zip`, with a receipt `...-30-00.txt`.
_BLACKBOARD: Final = re.compile(
    r"(?P<name>[^_]*_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|(?P<receipt>\.txt))?"
)
_BLACKBOARD_RECEIPT: Final = re.compile(r"[^:\n]{1,20}: *(?P<name>.{1,200}) \((?P<id>[^()\n]+)\)")
# `123456-78901 - Jan Novák - Jan 5, 2026 1130 PM`, as a folder or followed by ` - bot.zip`.
_BRIGHTSPACE: Final = re.compile(
    r"(?P<id>\d+)-\d+ - (?P<name>.+?) ?- (?P<time>(?:(?! - ).)*?\d{4}.*?)(?: - (?P<file>.+))?"
)
_BRIGHTSPACE_TIMES: Final = (
    *(f"{day} %Y {time}" for day in ("%b %d", "%d %B", "%d %b", "%B %d") for time in ("%I%M %p", "%H%M")),
    "%Y-%m-%d %H%M",
)
# `novakjan_123456_7890123_bot.zip`, with `LATE_` before the first number if it was late. Under anonymous
# grading it is `anon_aB3dE_7890123_bot.zip`. A link or a typed text has no second number.
_CANVAS: Final = re.compile(
    r"(?:(?P<name>[^_\s]+?(?:_[^\W\d_]+?)*?)_)??(?P<late>LATE_|late_)?"
    r"(?:(?P<anonymous>anon_[0-9A-Za-z]{5})|(?P<id>\d+))_"
    r"(?:(?P<upload>\d{3,})_|(?=(?:link|text)\.html$))(?P<file>.+)"
)
# `Novák, Jan(jn1)/Submission attachment(s)/bot.zip`, or with `_` for each `/`. Partners are joined by `; `.
_SAKAI_STUDENT: Final = re.compile(r"(?P<name>[^();]+?)\((?P<id>[^()\s]+)\)")
_SAKAI: Final = re.compile(r"(?P<name>[^();]+\([^()\s]+\)(?:; [^();]+\([^()\s]+\))*)(?:_(?P<file>.+))?")
_SAKAI_UPLOADS: Final = "Submission attachment(s)"
SAKAI_OWN_FILES: Final = re.compile(
    r"timestamp\.txt|comments\.txt|members\.txt|feedbackText\.html"
    r"|.*submissionText\.html|_?Feedback Attachment.*"
)
# `submission_123456/bot.py`, with the students in a file beside the folders.
_GRADESCOPE_FILE: Final = "submission_metadata.yml"
_GRADESCOPE_SUBMITTERS: Final = re.compile(
    r"^( +)['\"]?:?submitters['\"]?:.*\n(?:\1[- ].*\n){0,200}", re.MULTILINE
)
_GRADESCOPE_BYTES: Final = 256 * limits.MIB  # it holds all that the autograder ever printed
_CLASSROOM_SUFFIX: Final = "-submissions"


@frozen(kw_only=True)
class Label:
    """What a platform's file or folder name says."""

    senders: tuple[Sender, ...]  # one, or several partners
    file: str = ""  # the name under which the student uploaded the file; empty for a folder
    attempt: str = ""  # sorts in order of time, on platforms that tell
    late: bool = False
    is_receipt: bool = False  # the platform's own note, and no part of the submission
    is_doubtful: bool = False  # the name can also be read as another student's

    @property
    def platform(self) -> str:
        """Such as `moodle`."""
        return self.senders[0].platform


class Known(NamedTuple):
    """What the league knows already, which helps to read a name."""

    users: Collection[str] = ()  # user names, in lower case
    titles: Collection[str] = ()  # of Blackboard assignments, each with its underscore
    has_roster: bool = False


def read_labels(children: Mapping[str, list[PathItem]], folder: str, known: Known) -> dict[str, Label]:
    """Return a label for each of these files and folders in `folder` that a platform has named."""
    readings = [_classroom(children, folder), _gradescope(children), _sakai(children)]
    for read in (_canvas, _brightspace, _moodle):
        readings.append({name: label for name in children if (label := read(name))})
    readings.append(_blackboard(children, known))
    # The end of a name is the student's, and may look like another platform's. The one that fits most wins.
    return {name: label for labels in sorted(readings, key=len) for name, label in labels.items()}


def attempt_in(source: str) -> str:
    """Return the `attempt` of a version that was stored with the name of its file alone."""
    label = read_labels({source: []}, "", Known()).get(source)
    return f"{label.platform} {label.attempt}" if label and label.attempt else ""


def blackboard_title(source: str, user: str) -> str:
    """Return the assignment's title in the name of this user's file, or "" if it is not such a name."""
    found = _BLACKBOARD.fullmatch(source)
    return found["name"].removesuffix(user) if found and found["name"].endswith(f"_{user}") else ""


def is_anonymous(sender: Sender) -> bool:
    """Return whether the platform hides who this is."""
    if sender.platform == "canvas":
        return sender.name.startswith("anon_")
    return sender.platform == "moodle" and sender.name.endswith(f" {sender.platform_id}")


def _sent_by(platform: str, name: str, platform_id: str, email: str = "") -> tuple[Sender]:
    return (Sender(name=name.strip(" ,"), platform=platform, platform_id=platform_id, email=email),)


def _moodle(text: str) -> Label | None:
    if not (found := _MOODLE.fullmatch(text)):
        return None
    name = f"{found['name']} {found['id']}" if _MOODLE_ANONYMOUS.fullmatch(found["name"]) else found["name"]
    senders = _sent_by("moodle", name, found["id"])
    return Label(senders=senders, file=found["file"] or "", is_receipt=found["kind"] != "file")


def _canvas(text: str) -> Label | None:
    found = _CANVAS.fullmatch(text)
    if not found or not (name := found["anonymous"] or found["name"]):
        return None
    # Canvas numbers all uploads in turn.
    return Label(
        senders=_sent_by("canvas", name, found["id"] or name.removeprefix("anon_")),
        file=found["file"],
        attempt=found["upload"].zfill(20) if found["upload"] else "",
        late=bool(found["late"]),
        is_receipt=not found["upload"],
    )


def _brightspace(text: str) -> Label | None:
    if not (found := _BRIGHTSPACE.fullmatch(text)):
        return None
    # The time is in the organiser's language. In one that is not known here, attempts have no order.
    plain, attempt = " ".join(re.sub(r"[,.:_]", "", found["time"]).replace("Sept ", "Sep ").split()), ""
    plain = re.sub(r" (\d{3})(?= [AP]M$|$)", r" 0\1", plain, flags=re.IGNORECASE)  # 105 PM is 1:05, not 10:05
    for form in _BRIGHTSPACE_TIMES:
        with suppress(ValueError):
            attempt = datetime.strptime(plain, form).isoformat()
    senders = _sent_by("brightspace", found["name"], found["id"])
    return Label(senders=senders, file=found["file"] or "", attempt=attempt)


def _blackboard(children: Mapping[str, list[PathItem]], known: Known) -> dict[str, Label]:
    uploads = {name: found for name in children if (found := _BLACKBOARD.fullmatch(name))}
    receipts = {}
    for name, found in uploads.items():
        if found["receipt"] and children[name]:
            receipt = _BLACKBOARD_RECEIPT.match(decode_text(children[name][0].head(limits.KIB)))
            if receipt and found["name"].endswith(f"_{receipt['id']}"):
                receipts[found["name"]] = receipt
    labels = {}
    title, is_doubtful = _blackboard_title({found["name"] for found in uploads.values()}, known)
    for name, found in uploads.items():
        receipt = receipts.get(found["name"])
        user = receipt["id"] if receipt else found["name"].removeprefix(title)
        labels[name] = Label(
            senders=(
                Sender(
                    name=user,
                    platform="blackboard",
                    platform_id=user,
                    full_name=receipt["name"] if receipt else "",
                ),
            ),
            file=found["file"] or "",
            attempt=found["time"],
            is_receipt=bool(found["receipt"]),
            is_doubtful=is_doubtful and not receipt,
        )
    return labels


def _blackboard_title(names: Collection[str], known: Known) -> tuple[str, bool]:
    """Return the title that begins each `TITLE_USER`, and whether it is in doubt. Both may hold `_`.

    `Contest_wei_li` may be the work of `wei_li`, or of `li` for the assignment `Contest_wei`.
    """
    titles = [""]
    for words in zip(*(name.split("_")[:-1] for name in names), strict=False):
        if len(set(words)) > 1:
            break
        titles.append(f"{titles[-1]}{words[0]}_")
    if len(titles) == 1:
        return "", False

    def users_known(title: str) -> int:
        return sum(name.removeprefix(title).lower() in known.users for name in names)

    # With nothing to go by, a lone student gets the longer user name, which cannot be taken for another's.
    choices = titles[1:] if len(names) == 1 or any(map(users_known, titles[1:])) else titles[:0:-1]
    title = max(choices, key=lambda title: users_known(title) + 1.5 * (title in known.titles))
    if known.has_roster or title in known.titles:
        return title, False
    was_misread = any(earlier.startswith(title) for earlier in known.titles)
    return title, was_misread or (len(names) == 1 and title != titles[1])


def _sakai(children: Mapping[str, list[PathItem]]) -> dict[str, Label]:
    labels, late = {}, _late_in_sakai(children.get("grades.csv", ()))
    for name, items in children.items():
        if not (found := _SAKAI.fullmatch(name)):
            continue
        inside = {item.parts[1]: item for item in items if len(item.parts) > 1}
        file = found["file"] or ""
        # `bot(1)` is no student. A group has no comma, so it is known by what it holds.
        if (
            "," in found["name"]
            or _SAKAI_UPLOADS in inside
            or "timestamp.txt" in inside
            or _SAKAI_UPLOADS in file
        ):
            students = list(_SAKAI_STUDENT.finditer(found["name"]))
            stamp = (
                inside["timestamp.txt"].head(100).decode(errors="replace")
                if "timestamp.txt" in inside
                else ""
            )
            labels[name] = Label(
                senders=tuple(_sent_by("sakai", one["name"], one["id"])[0] for one in students),
                file=re.sub(r"^[^_]*\(e?[sn]\)_", "", file),
                attempt=re.sub(r"\D", "", stamp)[:14] if re.match(r"20\d\d", stamp) else "",
                late=any(one["id"] in late for one in students),
                is_receipt=bool(SAKAI_OWN_FILES.fullmatch(file)),
            )
    return labels


def _late_in_sakai(sheets: Iterable[PathItem]) -> set[str]:
    with suppress(csv.Error):
        rows = [row for sheet in sheets for row in csv.reader(sheet.text().splitlines())]
        return {user for row in rows if row[6:7] == ["Late"] for user in row[:2]}
    return set()


def _gradescope(children: Mapping[str, list[PathItem]]) -> dict[str, Label]:
    if not children.get(_GRADESCOPE_FILE):
        return {}
    import yaml  # slow to import, and seldom needed

    text = (
        children[_GRADESCOPE_FILE][0].head(_GRADESCOPE_BYTES).decode(errors="replace").replace("\r\n", "\n")
    )
    labels = {}
    # Only the few lines that name the students are parsed. The rest is most of the file.
    for entry in re.split(r"^(?=\w)", f"{text}\n", flags=re.MULTILINE):
        name, found = entry.partition(":")[0], _GRADESCOPE_SUBMITTERS.search(entry)
        if name in children and found:
            with suppress(yaml.YAMLError, RecursionError, ValueError, AttributeError, TypeError):
                [students] = yaml.load(found[0][: 64 * limits.KIB], yaml.BaseLoader).values()
                if senders := tuple(map(_gradescope_sender, students)):
                    labels[name] = Label(senders=senders, attempt=re.sub(r"\D", "", name).zfill(20))
    return labels


def _gradescope_sender(student: dict[str, str]) -> Sender:
    fields = {key.lstrip(":"): value.strip() for key, value in student.items() if isinstance(value, str)}
    number, email = fields.get("sid", ""), fields.get("email", "")
    [sender] = _sent_by("gradescope", fields.get("name") or email or number, number or email, email)
    return sender if sender.name else evolve(sender, name="unnamed")


def _classroom(children: Iterable[str], folder: str) -> dict[str, Label]:
    """`gh classroom clone student-repos` makes `TASK-submissions/TASK-USER`."""
    task = folder.removesuffix(_CLASSROOM_SUFFIX)
    users = {name: name.removeprefix(f"{task}-") for name in children} if task != folder else {}
    return {
        name: Label(senders=_sent_by("github", user, user))
        for name, user in users.items()
        if user not in ("", name) and "." not in user
    }

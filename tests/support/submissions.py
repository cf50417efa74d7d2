"""Hands in bots that differ by a mark, and reads whose entry each became."""

import shlex
from pathlib import Path

import pytest

from archives import write
from in_process import invoke
from league_runs import added
from sphinx_cli.league import adding, versions
from sphinx_cli.records.league_folder import League


@pytest.fixture
def unchecked_league(monkeypatch):
    """The empty league L, in which every bot passes its check without being started."""
    monkeypatch.setattr(adding, "checked", lambda league, member, version: version)
    monkeypatch.setattr(versions, "_is_intact", lambda league, member, version: True)
    invoke("league", "new", "L", "--no-sandbox", "-j", 1)


def source(mark):
    return f"print('sphinxok')  # {mark}"


def hand_in(folder, marks, *flags):
    """Write a bot with its mark at each path in `folder`, and add that folder. Return the rows by name."""
    return added("L", write({path: source(mark) for path, mark in marks.items()}, folder), *flags)


def statuses(rows):
    return {name: row["status"] for name, row in rows.items()}


def in_play():
    """The mark of the bot that plays for each entrant."""
    league = League(Path("L"))
    folders = {
        one.name: league.version_path(one, one.current.number)
        for one in league.record.entrants
        if one.current
    }
    return {name: (folder / "bot.py").read_text().partition("# ")[2] for name, folder in folders.items()}


def settle(command):
    """Give a command that `league add` has printed."""
    invoke(*shlex.split(command)[1:])


def set_roster(text, *flags, expect=0):
    write({"class.csv": text})
    return invoke("league", "roster", "L", "class.csv", *flags, expect=expect)


def moodle(name, number):
    return f"{name}_{number}_assignsubmission_file/bot.py"


def gradescope(folder, submissions):
    """Write the list of an export, from each number's students as `NAME:SID`, and return its `marks`."""
    lines = []
    for number, (_mark, *students) in submissions.items():
        lines += [f"submission_{number}:", "  :submitters:"]
        for name, _, sid in (student.partition(":") for student in students):
            lines += [f"  - :name: {name}", f"    :sid: '{sid}'"]
    write({"submission_metadata.yml": "\n".join(lines)}, folder)
    return {f"submission_{number}/bot.py": mark for number, (mark, *_) in submissions.items()}

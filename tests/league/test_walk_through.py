"""The commands of docs/contests.md, on 40 messy submissions. Only the numbers of games are made smaller."""

import json
import re
import shlex
import sys
from collections import Counter
from hashlib import sha256
from pathlib import Path
from zipfile import ZipFile

import pytest

from archives import files_in
from class_download import BROKEN, write_downloads
from doc_blocks import blocks
from in_process import invoke
from league_runs import aliases, all_games, grades, runs_of, standings
from support import logged_games
from tools_needed import LINUX_ONLY, require_tool

FEWER_GAMES = {"--games-per-bot 200": "--games-per-bot 4", "--top 6": "--top 5", "--games 48": "--games 4"}
JAN, OTHER_JAN = "Novák Jan (123456)", "Novák Jan (654321)"


def documented_commands():
    text = blocks("docs/contests.md", "sh")[0]
    for usual, fewer in FEWER_GAMES.items():
        assert usual in text
        text = text.replace(usual, fewer)
    commands = [shlex.split(line, comments=True)[1:] for line in text.splitlines() if line]
    assert len(commands) <= 11
    return [[*words, "--analyse", 1] if "feedback" in words else words for words in commands]


def write_roster():
    """Moodle's grading worksheet, with everybody in the later download and one who hands in nothing."""
    with ZipFile("week2.zip") as download:
        students = {tuple(name.split("_")[:2]) for name in download.namelist()} | {("Nils Nothing", "98")}
    rows = [f"Participant {number},{name}," for name, number in sorted(students)]
    Path("class.csv").write_text("\n".join(["Identifier,Full name,Grade", *rows]), encoding="utf-8-sig")


def rows_of(table):
    """The text of each entrant's row, which may have several lines."""
    rows = re.split(r"\n(?=\S)", re.search(r"(?ms)^Entrant .*?\n\n", table)[0])[1:]
    return {row.split("  ")[0]: " ".join(row.split()) for row in rows}


def text_in(folder):
    return "\n".join(content.decode() for content in files_in(folder).values())


@LINUX_ONLY
@pytest.mark.heavy
def test_from_the_download_to_the_grades(tmp_path, monkeypatch):
    require_tool("bwrap")
    require_tool("cc")
    # One entry runs `sphinx`, which an organiser has on the PATH.
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    write_downloads()
    write_roster()
    steps = (invoke(*words).stdout for words in documented_commands())

    commitment = next(steps).split()[-1]
    secret = Path("cs101/secret.txt").read_text().strip()
    assert sha256(secret.encode()).hexdigest() == commitment

    assert "42 students" in next(steps)

    rows = rows_of(next(steps))
    assert len(rows) == 40
    assert {name for name, row in rows.items() if "NOT IN" in row} == set(BROKEN)
    assert [name for name, reason in BROKEN.items() if reason not in rows[name]] == []
    assert f"Identical to {JAN}" in rows["Eve Adams"]
    assert "requirements.txt" in rows["Forfeit Fay"]
    assert str(tmp_path) not in str(rows)
    assert not list(tmp_path.parent.glob("**/escaped"))

    next(steps)
    week1 = standings("cs101")
    assert {name: row["games"] for name, row in week1.items()} == dict.fromkeys(set(rows) - set(BROKEN), 4)
    assert week1["Forfeit Fay"]["forfeits"] == 4
    assert "illegal" in invoke("forfeits", "cs101", "--bot", "forfeit fay").stdout

    assert "Eve Adams" in next(steps)
    assert len(grades("feedback")) == 42
    assert "illegal: 4 games" in Path("feedback/Forfeit Fay/forfeits.txt").read_text()
    assert "PRIVATE-STDERR bot.py" in Path("feedback/Forfeit Fay/stderr.txt").read_text()
    assert "bot.c:1" in Path("feedback/Typo Tara/build.txt").read_text("utf-8")
    for row in grades("feedback").values():
        text = text_in(Path("feedback", name := row["folder"].lstrip("'")))
        assert [other for other in rows if other in text] == [name] * (name in rows)
        assert row["alias"] in text
        assert BROKEN.get(name, "Place" if name in rows else "No submission") in text
        assert ("PRIVATE" in text) == (name == "Forfeit Fay")
        assert str(tmp_path) not in text
        assert secret not in text

    rows = rows_of(next(steps))
    assert Counter(
        re.search(r"\d (in, NOT UPDATED|in, \w+|in|NOT IN)\b", row[len(name) :])[1]
        for name, row in rows.items()
    ) == {
        "in, unchanged": 28,
        "in, updated": 1,
        "in": 2,
        "in, NOT UPDATED": 1,
        "NOT IN": 9,
    }
    assert "Version 1 stays in play" in rows["Mac Maya"]
    assert standings("cs101")["Forfeit Fay"]["games"] == 0

    next(steps)
    next(steps)
    week2 = standings("cs101")
    assert set(week2) == set(week1) - {"Eve Adams"} | {"Syntax Sam", "Aaron Late"}
    assert min(row["games"] for row in week2.values()) == 4
    assert week2["Forfeit Fay"]["forfeits"] == 0
    assert "No forfeits" in invoke("forfeits", "cs101", "--bot", "Forfeit Fay").stdout
    assert "why bots forfeited" not in invoke("standings", "cs101").stdout

    next(steps)
    final = logged_games(runs_of("cs101")[-1])
    finalists = {name for game in final for name in game["seats"]}
    assert (len(final), len(final[0]["seats"]), finalists) == (20, 4, set(list(week2)[:5]))
    assert {name: row["games"] for name, row in standings("cs101").items()} == {
        name: row["games"] for name, row in week2.items()
    }

    next(steps)
    table = list(grades("feedback").values())
    assert {row["name"].lstrip("'") for row in table[:5]} == finalists
    assert [row["rank"] for row in table[:5]] == [row["final_rank"] for row in table[:5]]
    statuses = Counter(row["status"] for row in table)
    assert statuses == {"playing": 31, "broken": 9, "disqualified": 1, "missing": 1}
    assert "'=1+1" in grades("feedback")
    assert not Path("feedback/Forfeit Fay/forfeits.txt").exists()
    assert table[0]["grade"] == "100"
    assert f"{table[0]['Full name']},100" in Path("feedback/grades-for-import.csv").read_text("utf-8-sig")

    printed = dict(line.split(": ") for line in next(steps).splitlines()[:3])
    assert printed["Secret"] == secret
    assert next(steps, None) is None
    published = text_in("site")
    for private in (str(tmp_path), "PRIVATE", "#include", "bot.toml", "Novák", "Copied", *week1):
        assert private not in published
    alias = aliases("cs101")
    assert alias[OTHER_JAN] in Path("site/index.html").read_text("utf-8")
    assert {name: row["rank"] for name, row in standings("site").items()} == {
        alias[name]: row["rank"] for name, row in standings("cs101").items()
    }
    games = all_games("site")
    verified = invoke("verify", "site", "--commitment", commitment, "--seal", printed["Seal"]).stdout
    assert f"{len(games)} games" in verified
    assert len({seed for game in games for seed in game["bot_seeds"]}) == sum(len(g["seats"]) for g in games)
    for number, run in enumerate(runs_of("site"), 1):
        seed = json.loads((run / "run.json").read_bytes())["seed"]
        assert seed == sha256(f"{secret}:{number}".encode()).hexdigest()

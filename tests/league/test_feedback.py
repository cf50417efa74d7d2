"""What an entrant is told, and that `league feedback` loses nothing of the teacher's."""

import json
import re
from hashlib import sha256
from pathlib import Path

import pytest

from archives import files_in, write
from class_download import compiled
from in_process import invoke
from league_runs import added, aliases, grades, play, runs_of
from sphinx_cli.league import feedback_folder


def feedback(*flags, expect=0):
    return invoke("league", "feedback", "L", "--out", "f", "--analyse", 0, *flags, expect=expect)


def readme(name):
    return Path("f", name, "README.txt").read_text()


def test_it_gives_the_alias_and_says_that_a_place_among_equals_could_be_luck(league):
    feedback()
    assert f"is called {aliases()['ada']}." in readme("ada")
    assert any(
        "could be luck: the games cannot tell it apart from places" in readme(one) for one in aliases()
    )


def test_a_place_is_credited_to_the_version_that_played_and_no_games_give_no_rating(league):
    invoke("league", "final", "L", "--top", 4, "--games", 2)
    added("L", write(compiled("better"), "ada"))
    feedback()
    assert "with version 1, which played the final" in readme("ada")
    assert "Version 2 is in play, and has no games yet" in readme("ada")
    assert "Elo" not in readme("ada")
    row = grades("f")["ada"]
    assert (row["version"], row["final_version"], row["elo"]) == ("2", "1", "")


def test_an_unfinished_final_gives_no_rank(league):
    invoke("league", "final", "L", "--top", 2, "--games", 4)
    (runs_of("L")[-1] / "finished.json").unlink()
    feedback()
    assert {row["final_rank"] for row in grades("f").values()} == {""}
    assert not any("final" in readme(name) for name in grades("f"))


def test_each_worst_decision_is_a_real_question_with_its_number_code_and_reason(league):
    invoke("league", "feedback", "L", "--out", "f", "--analyse", 2, "-j", 1)
    text = "".join(path.read_text() for path in Path("f").glob("*/decisions.txt"))
    assert not re.search(r"\b(ada|bob|cy|di)\b", re.sub(r"Code: .*", "", text))
    mistakes = re.findall(
        r"Game (\S+), question (\d+),.*?better: (\S+).*?Why: \w.*?Code: (\S+)", text, re.DOTALL
    )
    assert len(mistakes) == text.count("\nGame ") > 0
    game, question, better, code = mistakes[0]
    assert code in invoke("analyse", "L", game, "--question", question).stdout
    answers = json.loads(invoke("analyse", "--code", code, "--json").stdout)["answers"]
    assert len(answers) > 1
    assert better in answers


@pytest.mark.parametrize("name", ["ada/README.txt", "grades.csv"])
def test_an_edit_is_kept_until_the_file_is_out_of_date_and_then_nothing_is_written(league, name):
    feedback()
    with Path("f", name).open("a") as file:
        file.write("Well done")
    write({"f/bob/comments.txt": "Mine"})
    before = files_in("f")
    feedback()
    assert files_in("f") == before
    play(14)
    assert "has been edited" in feedback(expect=2).stderr
    assert files_in("f") == before


def test_the_feedback_of_a_league_of_format_1_is_set_aside(league):
    mark = f"{Path('L/commitment.txt').read_text()}{sha256(b'name').hexdigest()}\n"
    write({".sphinx-feedback": mark, "grades.csv": "name", "ada/README.txt": "Well done"}, "f")
    assert "earlier-feedback" in feedback().stderr
    assert files_in("f/earlier-feedback") == {"ada/README.txt": b"Well done"}
    assert "feedback for ada" in readme("ada")


def test_a_folder_with_other_files_is_refused(league):
    assert "not an empty" in invoke("league", "feedback", "L", "--out", "entries", expect=2).stderr


@pytest.mark.parametrize("files_written", [1, 3])
def test_the_same_command_goes_on_after_it_was_stopped(league, monkeypatch, files_written):
    feedback()
    invoke("league", "rename", "L", "ada", "Ada Lovelace")
    invoke("league", "remove", "L", "bob")
    write_file, allowed = feedback_folder.replace_file, list(range(files_written))
    with monkeypatch.context() as patch, pytest.raises(IndexError):
        patch.setattr(feedback_folder, "replace_file", lambda *a, **k: (allowed.pop(), write_file(*a, **k)))
        feedback()
    feedback()
    invoke("league", "feedback", "L", "--out", "fresh", "--analyse", 0)
    assert files_in("f") == files_in("fresh")

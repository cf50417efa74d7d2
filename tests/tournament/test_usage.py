"""Wrong usage is refused with its cause, before anything is written."""

import shutil
from pathlib import Path

import pytest

from in_process import invoke
from mocks import entering, mock
from support import ROOT


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("tournament --players 5", "--players: 5 is outside the limits. Use 2 to 4"),
        ("tournament --games 0", "--games: 0"),
        ("tournament --games 99999999", "more than the limit of 100,000,000 games"),
        ("tournament --tc fast", "such as 10+0.1"),
        ("tournament --tc 1+0 --movetime 5", "--tc and --movetime each set the clock"),
        ("tournament --start-timeout nan", "--start-timeout: nan"),
        ("tournament --bot random", "the field has 1 bot"),
        ("tournament --gauntlet mastr", "Did you mean 'master'?"),
        ("tournament --option gredy.x=1", "Did you mean 'greedy'?"),
        ("tournament --option depth", "write NAME.KEY=VALUE"),
        ("tournament --bots nowhere", "Cannot list the bots in nowhere"),
        ("tournament absent.toml", "Cannot read absent.toml"),
        ("tournament --board .", "is a folder"),
        ("match random", "2 to 4 bots"),
        ("match random greedy --sprt 5,0", "the smaller first"),
        ("match random greedy --sprt 0,5 --alpha 0", "above 0"),
        ("match random greedy --sprt 0,5 --no-duplicate", "duplicate deals"),
        ("tournament --cluster 127.0.0.1:port", "such as tcp://HOST:8786"),
        ("tournament --games 99999999", "--games-per-bot"),
        ("tournament --games-per-bot 0", "--games-per-bot: 0 is outside"),
        ("tournament --games-per-bot 9999999", "limit of 1,000,000 pairings"),
        ("tournament --games-per-bot 4 --games 4", "--games and --games-per-bot each set"),
        ("tournament --games-per-bot 4 --gauntlet greedy", "Use --games with --gauntlet"),
        ("tournament --gauntlet mastr --gauntlet greedy", "Did you mean 'master'?"),
        ("tournament --name-by-folder", "--bots DIR"),
        ("tournament --fair-play --no-sandbox", "Add --sandbox"),
        ("tournament --tc 0+0", "no time at all"),
        ("tournament --tc 10+0.0004", "0.0004 seconds is finer"),
        ("tournament --tc 0.0015", "0.0015 seconds is finer"),
        ("tournament --tc 10+0,1", "with a point"),
        ("tournament --tc 1:30+1", "minutes as seconds"),
        ("tournament --tc 40/60", "no periods"),
        ("tournament --tc 1000001", "limit of 1,000,000 seconds"),
        ("tournament --ready-timeout 1.0005", "--ready-timeout: 1.0005 seconds is finer"),
        ("tournament --quit-timeout 0.00001", "0.00001 seconds is finer"),
        ("tournament --bot-tc 1+0", "name the bot first"),
        ("tournament --bot-tc gredy=1+0", "Did you mean 'greedy'?"),
        ("tournament --bot-movetime greedy=0.5", "not a whole number of milliseconds"),
        ("tournament --bot-tc greedy=1 --bot-movetime greedy=5", "each set the clock of greedy"),
        ("resume .", "has no run.json"),
        ("verify absent", "does not exist"),
        ("turnament", "Did you mean 'tournament'?"),
    ],
)
def test_wrong_usage_exits_2_and_names_the_cause(arguments, words):
    done = invoke(*arguments.split(), expect=2)
    assert words in done.stderr
    assert (done.stdout, list(Path().iterdir())) == ("", [])


def test_a_value_that_a_bots_option_cannot_take_is_refused():
    refused = invoke("match", "random", mock(), "--option", "random.depth=3", expect=2)
    assert "does not declare the option 'depth'" in refused.stderr
    assert (
        "must be at most 9" in invoke("match", mock(), mock(), "--option", "plain.depth=10", expect=2).stderr
    )


def test_too_many_entrants_are_refused():
    assert "limit of 1,000" in invoke("tournament", *entering(*["random"] * 1001), expect=2).stderr


def test_an_earlier_run_or_other_files_are_never_overwritten():
    shutil.copytree(ROOT / "tests/samples/format-1/run", "earlier")
    Path("mine").mkdir()
    Path("mine/games.jsonl").write_text("precious")
    assert "sphinx resume earlier" in invoke("tournament", "--out", "earlier", expect=2).stderr
    assert "not an empty folder" in invoke("tournament", "--out", "mine", expect=2).stderr
    assert Path("mine/games.jsonl").read_text() == "precious"

"""From what the organiser typed to a run's settings and field, with no game played."""

from pathlib import Path

import pytest
from attrs import evolve

from mocks import bot_folder
from sphinx_cli.entrants.resolve import parse_bot, resolve_field
from sphinx_cli.errors import InputError
from sphinx_cli.game.time_control import TimeControl
from sphinx_cli.opponents.master import preparation
from sphinx_cli.records.run import Entrant
from sphinx_cli.tournament.bot_flags import BotFlags
from sphinx_cli.tournament.config import config_of_flags, read_config
from sphinx_cli.tournament.field import requests_in
from sphinx_cli.tournament.listener import RunListener
from sphinx_cli.tournament.start import RunRequest, draft_run
from sphinx_cli.tournament.warm_up import prepare_board
from support import ROOT


def config_in(text):
    Path("cup.toml").write_text(text, encoding="utf-8")
    return read_config(Path("cup.toml"))[0]


class Recorder(RunListener):
    def __init__(self):
        self.warnings, self.jobs = [], set()

    def warn(self, text):
        self.warnings.append(text)

    def working(self, label, done, total):
        self.jobs.add(label)


def drafted(bots, listener, **flags):
    request = RunRequest(kind="match", config=config_of_flags(**flags), bots=bots, bot_flags=BotFlags())
    return draft_run(request, listener)[0]


def warnings_for(bots=None, **flags):
    drafted(bots or [parse_bot("random"), parse_bot("greedy")], listener := Recorder(), **flags)
    return listener.warnings


@pytest.mark.parametrize(
    ("text", "clock"),
    [("0+5", (0, 5000)), ("1.001", (1001, 0)), (" .5 + 0.0100 ", (500, 10)), ("8.115+4.35", (8115, 4350))],
)
def test_a_clock_is_kept_exactly(text, clock):
    assert config_of_flags(tc=text).settings().clock == TimeControl(*clock)


def test_a_flag_replaces_the_files_other_way_to_set_the_same_thing():
    config = config_in('games_per_bot = 9\nfair_play = true\nmovetime = 5\ngauntlet = ["a", "b"]')
    assert config.overridden_by(config_of_flags(games=4, gauntlet=())).settings().gauntlet == ("a", "b")
    settings = config.overridden_by(config_of_flags(games=4, gauntlet=("c",), tc="1")).settings()
    assert (settings.games, settings.games_per_bot, settings.gauntlet) == (4, None, ("c",))
    assert (settings.clock, settings.sandbox, settings.fair_play) == (TimeControl(1000), True, True)
    unconfined = config.overridden_by(config_of_flags(games=4, sandbox=False)).settings()
    assert (unconfined.sandbox, unconfined.fair_play) == (False, False)
    assert config_in('gauntlet = "ada"').settings().gauntlet == ("ada",)


def test_a_bots_own_clock_in_a_file_is_checked():
    with pytest.raises(InputError, match=r"bots\[1\]: tc and movetime each set the clock"):
        config_in('[[bots]]\ncommand = "random"\ntc = "1+0"\nmovetime = 5')


def test_flags_find_a_bot_whatever_its_name_holds():
    bots = [Entrant(name=name, kind="command") for name in ("v1", "v1.2", "a=b", "Nov\u00e1k")]
    flags = BotFlags(
        options=["v1.2.depth=3", "v1.path=x.y=z", "a=b.depth=4", "Nova\u0301k.depth=5"], movetimes=["a=b=7"]
    )
    assert [(bot.options, bot.clock) for bot in flags.applied_to(bots)] == [
        ({"path": "x.y=z"}, None),
        ({"depth": "3"}, None),
        ({"depth": "4"}, TimeControl(movetime_ms=7)),
        ({"depth": "5"}, None),
    ]


def test_a_folder_of_entries_names_all_that_it_leaves_out_and_can_name_by_folder():
    for name in ("ann", "bob"):
        bot_folder(Path("entries", name), extra='name = "mybot"')
    for name in ("cy.tar.gz", "dee.py", "eve", "README.md", ".DS_Store"):
        Path("entries", name).write_text("x")
    Path("entries/fay").mkdir()
    warnings = []
    requests = requests_in(Path("entries"), True, warnings.append)
    assert [bot.name for bot in resolve_field(requests)[0]] == ["ann", "bob"]
    assert [Path(warning.split()[0]).name for warning in warnings] == ["cy.tar.gz", "dee.py", "eve", "fay"]


def test_the_sandbox_warns_of_a_short_seed_and_of_duplicate_deals():
    assert warnings_for(seed="1", duplicate=True) == warnings_for(sandbox=True) == []
    assert warnings_for(sandbox=True, seed="f3a9c1d27be84056a1b2") == []
    (short,) = warnings_for(sandbox=True, seed="contest-2026")
    (duplicate,) = warnings_for(fair_play=True, duplicate=True)
    assert "seed is short" in short
    assert "--no-duplicate" in duplicate


def test_a_readable_path_that_does_not_exist_is_warned_of():
    (warning,) = warnings_for([parse_bot("random"), evolve(parse_bot("greedy"), readable=(".", "wieghts"))])
    assert "greedy: its `readable` path wieghts does not exist" in warning


def test_a_board_is_solved_once_for_master_and_one_too_large_is_noted(monkeypatch):
    def prepared(bot):
        listener, board = Recorder(), str(ROOT / "tournaments/boards/small.toml")
        run = prepare_board(drafted([parse_bot(bot), parse_bot("random")], listener, board=board), listener)
        return len(listener.jobs), listener.warnings, list(run.notes)

    with monkeypatch.context() as patch:
        patch.setattr(preparation, "is_too_large", lambda board: True)
        assert prepared("master") == (0, [preparation.TOO_LARGE], [preparation.TOO_LARGE])
    assert [prepared(bot) for bot in ("greedy", "master", "master")] == [
        (0, [], []),
        (1, [], []),
        (0, [], []),
    ]

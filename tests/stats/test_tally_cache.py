"""Standings that are read again and again must equal those that are read once."""

import pytest

from logged_runs import Player, Quitter, log_run
from made_up_leagues import league_contest, member, stage_of
from sphinx_cli.records.folder import RunFolder
from sphinx_cli.stats.export import as_json
from sphinx_cli.stats.standings import TallyCache, read_standings


def test_remembered_runs_follow_a_growing_log_new_versions_and_a_disqualification(monkeypatch):
    week = RunFolder(log_run("1", {"bob": Player(), "cy": Player(0.5), "di": Quitter()}, max_rounds=12))
    later = RunFolder(log_run("2", {"ann": Quitter(), "cy": Player(), "di": Quitter()}, players=3, games=6))
    log = later.path / "games.jsonl"
    lines, cache = log.read_bytes().splitlines(keepends=True), TallyCache()
    ann, bob, cy, di = member("ann"), member("bob"), member("cy", None, None), member("di")
    both = [stage_of(week), stage_of(later, {"cy": 2})]
    for games, stages, members in [
        (0, both[:1], [bob, member("cy"), di]),
        (2, both, [ann, bob, cy, di]),
        (6, both, [ann, bob, cy, di]),
        (6, both, [ann, member("bob", disqualified=""), cy, di]),
    ]:
        log.write_bytes(b"".join(lines[:games]))
        contest = league_contest(stages, members)
        expected = as_json(read_standings(contest))
        assert as_json(read_standings(contest, cache=cache)) == expected
    monkeypatch.setattr(RunFolder, "lines", lambda *_: pytest.fail("a log was read again"))
    assert as_json(read_standings(contest, cache=cache)) == expected

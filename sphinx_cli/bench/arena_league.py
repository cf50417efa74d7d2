"""A large league for the arena's benchmark. Its entries are real; its past games would take too long."""

import shutil
from pathlib import Path
from random import Random

from attrs import evolve

from sphinx_cli.bench.runs import SPHINX, run_checked
from sphinx_cli.league.editing import editing, save
from sphinx_cli.league.entries import bot_of
from sphinx_cli.league.running import entry_for, new_run
from sphinx_cli.records.codec import encode_game, encode_run
from sphinx_cli.records.folder import FINISHED_FILE, GAMES_FILE, RUN_FILE, RunFolder
from sphinx_cli.records.game import GameRecord
from sphinx_cli.records.league import schedule_digest
from sphinx_cli.records.league_entrants import new_alias
from sphinx_cli.records.league_folder import ENTRIES_FOLDER, League
from sphinx_cli.records.run import Entrant
from sphinx_cli.records.schedule import Pairings

ROUNDS = 12  # about the length of a game between good bots
_BOTS_PER_RUN = 10
_GAMES_PER_RUN = 100


def make_league(path: Path, program: Path, entrants: int, games: int) -> int:
    """Make a confined league whose entries all run `program`, with about `games` games in small runs.

    Return the number of games that each entry has at least.
    """
    entry = path.with_name("entry")
    entry.mkdir()
    shutil.copy(program, entry / "bot")
    (entry / "bot.toml").write_text('run = "./bot"\n')
    run_checked([*SPHINX, "league", "new", str(path), "--max-rounds", str(ROUNDS)])
    run_checked([*SPHINX, "league", "add", str(path), f"student-0={entry}"])
    _copy_entrant(path, entrants)
    sample = _sample_game(program)
    with editing(path) as league:
        members, random = league.record.entrants, Random(1)
        bots = [bot_of(league, member, member.versions[0]) for member in members]
        rounds = max(1, games * _BOTS_PER_RUN // _GAMES_PER_RUN // entrants)
        for _round in range(rounds):
            random.shuffle(bots)
            for start in range(0, entrants, _BOTS_PER_RUN):
                _add_run(league, bots[start : start + _BOTS_PER_RUN], sample, random)
        save(league)
    return rounds * 2 * _GAMES_PER_RUN // _BOTS_PER_RUN


def _copy_entrant(path: Path, entrants: int) -> None:
    with editing(path) as league:
        members, folders = league.record.entrants, path / ENTRIES_FOLDER
        first = members[0]
        for name in (f"student-{number}" for number in range(1, entrants)):
            shutil.copytree(folders / first.folder, folders / name)
            members.append(evolve(first, name=name, folder=name, alias=new_alias(members), senders=[]))
        save(league)


def _sample_game(program: Path) -> GameRecord:
    out = program.with_name("sample")
    flags = f"--games 2 --max-rounds {ROUNDS} --seed bench".split()
    run_checked([*SPHINX, "match", str(program), str(program), *flags, "--out", str(out)])
    return RunFolder(out).game(1)


def _add_run(league: League, bots: list[Entrant], sample: GameRecord, random: Random) -> None:
    """Add a finished run with equally many games for each bot: the sample's turns, with random winners."""
    count = len(bots)
    tables = [
        (game % count, (game + 1 + game // count % (count - 1)) % count) for game in range(_GAMES_PER_RUN)
    ]
    run = evolve(new_run(league, bots, league.record.settings), pairings=Pairings(tables))
    entry = entry_for(league, dict.fromkeys(run.names, 1))
    lines = []
    for game in range(1, len(tables) + 1):
        sample["game"], sample["deal"], sample["seats"] = run.schedule.fixture(game)
        winner = random.choice((1, 2))
        sample["result"] |= {"winner": winner, "points": [float(seat == winner) for seat in (1, 2)]}
        lines.append(encode_game(sample))
    folder = league.run_path(entry.number)
    folder.mkdir(parents=True)
    (folder / RUN_FILE).write_bytes(encode_run(run, indent=True))
    (folder / GAMES_FILE).write_bytes(b"".join(lines))
    (folder / FINISHED_FILE).write_text(f'{{"games": {len(lines)}}}\n')
    league.record.runs.append(evolve(entry, schedule_digest=schedule_digest(run)))

"""Runs and games to JSON and back. Reading checks types strictly and ignores keys that it does not know."""

import io
import re
from collections.abc import Callable
from typing import Any, TypeVar

import cattrs
import orjson

from sphinx_cli.errors import InputError
from sphinx_cli.game.events import FORFEIT_REASONS
from sphinx_cli.game.pieces import Face
from sphinx_cli.records.game import Forfeit, GameRecord, Outcome
from sphinx_cli.records.run import FORMAT, RUN_FORMAT, Run
from sphinx_cli.records.run_checks import impossibilities
from sphinx_cli.records.schedule import Pairings

Stored = TypeVar("Stored")

_TURNS_KEY = b',"turns":'
_MOST_LUCK = 1e6  # far above any real game's, and small enough to square and sum


class Damaged(ValueError):
    """Stored text that is not what the format says."""


class NewerFormat(InputError):
    """A file that a later Sphinx wrote in a format that this one does not know."""

    def __init__(self, found: int, newest: int) -> None:
        super().__init__(
            f"This run was written in log format {found}, which is newer than this Sphinx reads "
            f"(format {newest}). Upgrade Sphinx to open it."
        )


def decode(data: bytes, shape: type[Stored], newest: int = FORMAT) -> Stored:
    """Return a stored JSON object of a format up to `newest` as a `shape`. Raise Damaged or NewerFormat."""
    stored: Stored = _structure(_load(data, newest), shape)
    return stored


def encode_run(run: Run, indent: bool = False) -> bytes:
    """Return the content of `run.json`: one line, or with `indent` a form that people can read."""
    stored = {"format": RUN_FORMAT} | _converter.unstructure(run)
    options = orjson.OPT_APPEND_NEWLINE | (orjson.OPT_INDENT_2 if indent else 0)
    try:
        return orjson.dumps(stored, option=options)
    except orjson.JSONEncodeError:
        raise InputError("A name, path, option or seed is not valid UTF-8. Rename or retype it.") from None


def decode_run(data: bytes) -> Run:
    """Return the run that `run.json` describes. Raise Damaged if no run could be like that."""
    stored = _load(data, RUN_FORMAT)
    if isinstance(settings := stored.get("settings"), dict):
        gauntlet = settings.get("gauntlet")  # a stored run may have one name or null here
        settings["gauntlet"] = [] if gauntlet is None else [gauntlet] if type(gauntlet) is str else gauntlet
    run: Run = _structure(stored, Run)
    if problem := next(impossibilities(run), None):
        raise Damaged(problem)
    return run


def encode_game(record: GameRecord) -> bytes:
    """Return a game's line of `games.jsonl`, with its line end."""
    return orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE)


def decode_game(line: bytes) -> GameRecord:
    """Return the whole record in a line of `games.jsonl`. Raise Damaged or NewerFormat."""
    return decode(line, GameRecord)


def decode_outcome(line: bytes, run: Run) -> Outcome:
    """Return the result in a line of `games.jsonl`, checked against the schedule. Raise Damaged.

    The turns, which are most of the line, are not parsed.
    """
    cut = line.find(_TURNS_KEY)
    if cut > 0 and line.endswith(b"}\n"):
        try:
            return _outcome(_load(line[:cut] + b"}"), run)
        except Damaged:
            pass  # Another tool may have put the keys in another order.
    return _outcome(_load(line), run)


def _outcome(head: dict[str, Any], run: Run) -> Outcome:
    try:
        result, forfeits, luck = head["result"], head["forfeits"], head.get("luck")
        outcome = Outcome(
            head["game"],
            head["deal"],
            tuple(head["seats"]),
            result["winner"],
            result["rounds"],
            tuple(result["points"]),
            forfeits if forfeits == [] else _structure(forfeits, list[Forfeit]),
            head["questions"],
            head["think_us"],
            None if luck is None else tuple(luck["points"]),
            None if luck is None else luck["version"],
        )
        players = len(outcome.seats)
        seats = range(1, players + 1)
        if outcome[:3] != run.schedule.fixture(outcome.game):
            raise Damaged("its seats or its deal are not those of the schedule")
        if (
            type(outcome.game) is type(outcome.rounds) is int
            and (outcome.winner is None or (type(outcome.winner) is int and outcome.winner in seats))
            and len(outcome.points) == len(outcome.questions) == len(outcome.think_us) == players
            and 0 <= min(outcome.points) <= sum(outcome.points) < 1.001
            and min(outcome.questions + outcome.think_us) >= 0
            and all(out["seat"] in seats and out["reason"] in FORFEIT_REASONS for out in outcome.forfeits)
            and (luck is None or _is_luck(luck, players))
        ):
            return outcome
    except KeyError as missing:
        raise Damaged(f"it has no key {missing}") from None
    except IndexError as outside:
        raise Damaged(str(outside)) from None
    except TypeError:
        pass
    raise Damaged("its result is not of the documented form")


def _is_luck(luck: dict[str, Any], players: int) -> bool:
    values = luck["points"]
    is_numbers = all(type(value) in (float, int) and abs(value) < _MOST_LUCK for value in values)
    return is_numbers and len(values) == players and type(luck["version"]) is int


def _load(data: bytes, newest: int = FORMAT) -> dict[str, Any]:
    try:
        value = orjson.loads(data.removeprefix(b"\xef\xbb\xbf"))
    except orjson.JSONDecodeError as error:
        raise Damaged(f"it is not valid JSON ({error.msg})") from None
    if not isinstance(value, dict):
        raise Damaged("it is not a JSON object")
    found = value.get("format")
    if type(found) is not int or found < FORMAT:
        raise Damaged("it names no format")
    if found > newest:
        raise NewerFormat(found, newest)
    return value


def _structure(value: object, shape: Any) -> Any:
    try:
        return _converter.structure(value, shape)
    except cattrs.BaseValidationError as error:
        raise Damaged(cattrs.transform_error(error)[0].replace("@ $.", "at ")) from None


def _exactly(*kinds: type) -> Callable[[object, object], object]:
    def check(value: object, _shape: object) -> object:
        if type(value) not in kinds:
            raise TypeError
        return value

    return check


def _read_pairings(text: Any, _shape: object) -> Pairings:
    try:
        return Pairings([*map(int, table[0].split())] for table in re.finditer("[^,]+", text))
    except OverflowError:
        raise ValueError("an index is out of range") from None


def _write_pairings(pairings: Pairings) -> str:
    text = io.StringIO()
    for table in pairings:
        text.write(" ".join(map(str, table)) + ",")
    return text.getvalue().removesuffix(",")


_converter = cattrs.Converter()
# Pairings are one string. As JSON lists they would take over ten times the memory to read.
_converter.register_structure_hook(Pairings, _read_pairings)
_converter.register_unstructure_hook(Pairings, _write_pairings)
_converter.register_structure_hook(int, _exactly(int))
_converter.register_structure_hook(bool, _exactly(bool))
_converter.register_structure_hook(str, _exactly(str))
_converter.register_structure_hook(float, _exactly(int, float))
_converter.register_structure_hook_func(
    lambda shape: shape == Face,
    lambda value, shape: value if value == "snakes" else _exactly(int)(value, shape),
)

"""Runs and games to JSON and back. Reading checks types strictly and ignores keys that it does not know."""

from collections.abc import Callable
from typing import Any, TypeVar

import cattrs
import orjson

from sphinx_cli import limits
from sphinx_cli.errors import InputError
from sphinx_cli.game.events import FORFEIT_REASONS
from sphinx_cli.game.pieces import PLAYER_COUNTS, Face
from sphinx_cli.records.game import Forfeit, GameRecord, Outcome
from sphinx_cli.records.run import FORMAT, Run

Stored = TypeVar("Stored")

_TURNS_KEY = b',"turns":'


class Damaged(ValueError):
    """Stored text that is not what the format says."""


class NewerFormat(InputError):
    def __init__(self, found: int) -> None:
        super().__init__(
            f"This run was written in log format {found}, which is newer than this Sphinx reads "
            f"(format {FORMAT}). Upgrade Sphinx to open it."
        )


def decode(data: bytes, shape: type[Stored]) -> Stored:
    """Any stored JSON object that names its format. Raises Damaged or NewerFormat."""
    stored: Stored = _structure(_load(data), shape)
    return stored


def encode_run(run: Run, indent: bool = False) -> bytes:
    options = orjson.OPT_APPEND_NEWLINE | (orjson.OPT_INDENT_2 if indent else 0)
    try:
        return orjson.dumps(_converter.unstructure(run), option=options)
    except orjson.JSONEncodeError:
        raise InputError("A name, path, option or seed is not valid UTF-8. Rename or retype it.") from None


def decode_run(data: bytes) -> Run:
    run = decode(data, Run)
    settings = run.settings
    try:
        _ = run.board
    except ValueError as error:
        raise Damaged(f"its board is impossible ({error})") from None
    if not (
        settings.players in PLAYER_COUNTS
        and settings.players <= len(set(run.names)) == len(run.names) <= limits.ENTRANTS
        and settings.gauntlet in (None, *run.names)
        and 1 <= run.schedule.games <= limits.GAMES
        and (settings.sprt is None or (settings.sprt.is_sound and len(run.names) == 2))
        and 1 <= settings.max_rounds <= limits.ROUNDS
    ):
        raise Damaged("its settings do not fit its bots, or are out of range")
    return run


def encode_game(record: GameRecord) -> bytes:
    return orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE)


def decode_game(line: bytes) -> GameRecord:
    return decode(line, GameRecord)


def decode_outcome(line: bytes, run: Run) -> Outcome:
    """Reads no further than the turns, which are nine tenths of a record."""
    cut = line.find(_TURNS_KEY)
    if cut > 0 and line.endswith(b"}\n"):
        try:
            return _outcome(_load(line[:cut] + b"}"), run)
        except Damaged:
            pass  # Another tool may have put the keys in another order.
    return _outcome(_load(line), run)


def _outcome(head: dict[str, Any], run: Run) -> Outcome:
    try:
        result, forfeits = head["result"], head["forfeits"]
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
        ):
            return outcome
    except KeyError as missing:
        raise Damaged(f"it has no key {missing}") from None
    except IndexError as outside:
        raise Damaged(str(outside)) from None
    except TypeError:
        pass
    raise Damaged("its result is not of the documented form")


def _load(data: bytes) -> dict[str, Any]:
    try:
        value = orjson.loads(data.removeprefix(b"\xef\xbb\xbf"))
    except orjson.JSONDecodeError as error:
        raise Damaged(f"it is not valid JSON ({error.msg})") from None
    if not isinstance(value, dict):
        raise Damaged("it is not a JSON object")
    found = value.get("format")
    if found != FORMAT:
        raise NewerFormat(found) if type(found) is int and found > FORMAT else Damaged("it names no format")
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


_converter = cattrs.Converter()
_converter.register_structure_hook(int, _exactly(int))
_converter.register_structure_hook(bool, _exactly(bool))
_converter.register_structure_hook(str, _exactly(str))
_converter.register_structure_hook(float, _exactly(int, float))
_converter.register_structure_hook_func(
    lambda shape: shape == Face,
    lambda value, shape: value if value == "snakes" else _exactly(int)(value, shape),
)

"""Events in plain words. Plain strings only; `names` are by seat - 1, and are used as they are given.

Nothing is hidden here: to tell a game as one seat saw it, pass only the events visible to that seat.
"""

from collections.abc import Container, Iterable, Sequence
from typing import Final, NamedTuple

from attrs import Factory, define

from sphinx_cli.game.actions import Legal, parse_action
from sphinx_cli.game.events import Event
from sphinx_cli.game.phase import Phase, phase_of_question
from sphinx_cli.game.pieces import SLOTS

# The name of a person who plays alone. Everything is told in the past tense, which suits it too.
YOU: Final = "you"

_AFTER_YOU: Final = {"is": "are", "was": "were", "has": "have", "does": "do", "guesses": "guess"}
_WAYS_OUT: Final = {
    "timeout": "ran out of time and forfeited",
    "illegal": "chose an illegal action and forfeited",
    "crash": "crashed and forfeited",
    "protocol": "broke the protocol and forfeited",
    "resign": "resigned",
}


@define
class Passage:
    """A turn, a forfeit or the result: a heading, and a line for each use of a die."""

    seat: int | None  # None for a draw
    heading: str
    lines: list[str] = Factory(list)
    first_event: int = 0  # indexes into the events that were told
    last_event: int = 0


def listed(words: Iterable[object], conjunction: str = "and") -> str:
    """Return one or more words as a list in a sentence, such as `red, blue and green`."""
    *most, last = map(str, words)
    return f"{', '.join(most)} {conjunction} {last}" if most else last


def subject(name: str) -> str:
    """Return a player's name, or a phrase that begins with it, as it begins a sentence."""
    return name.capitalize() if name.split(" ")[0] in (YOU, "your") else name


def possessive(name: str) -> str:
    """Return `ann's`, or `your`. `subject` capitalises that too."""
    return "your" if name.lower() == YOU else f"{name}'s"


def does(name: str, verb: str) -> str:
    """Return a name with a verb in the present tense: `does("you", "rolls")` is `you roll`."""
    if name.lower() != YOU:
        return f"{name} {verb}"
    return f"{name} {_AFTER_YOU.get(verb, verb.removesuffix('s'))}"


def sphinxes_in_words(known: Sequence[str | None]) -> str:
    """Return the colours that are known, such as `g1 blue, e2 red`."""
    return ", ".join(f"{slot} {colour}" for slot, colour in zip(SLOTS, known, strict=True) if colour)


def offer_in_words(legal: Legal) -> str:
    """Return what `skip` declines among these actions, such as `the red card`; empty if it is not legal."""
    match phase_of_question(legal):
        case Phase.TAKE:
            return f"the {offered_colours(legal)[0]} card"
        case Phase.STEAL:
            return f"to steal {listed(offered_colours(legal), 'or')}"
        case Phase.PEEK:
            return "to look"
    return ""


def offered_colours(legal: Legal) -> list[str]:
    """Return the colours that a question offers to take or to steal."""
    return [colour for action in legal for colour in parse_action(action).colours]


def step_sentence(events: Sequence[Event], names: Sequence[str], offer: str = "") -> str:
    """Return what one step of a replay caused, such as `ann went forward 4, stopped on 5.`

    `offer` is `offer_in_words` of the question that the step answered.
    """
    sentences = []
    phrases: list[str] = []
    mover = next((event[1] for event in events if event[0] in ("roll", "play")), 0)
    for event in events:
        match event:
            case ("out", _, _) | ("gameover", _):
                sentences.append(_headline(event, names) + ".")
            case ("roll", _, _, _, _):
                phrases.append(f"rolled {listed(event[2:])}")
            case ("play", _, "skip"):
                phrases.append(f"declined {offer}".rstrip())
            case ("play", _, action) if action.startswith(("move", "enter")):
                phrases.append(f"went {_walk(action)}")
            case ("stop", _, square):
                phrases.append(f"stopped on {square}")
            case ("door", seat, _, to) if seat == mover:
                phrases.append(f"took the door to {to}")
            case _:
                _add_phrase(phrases, event, mover, names)
    if phrases:
        sentences.insert(0, f"{subject(names[mover - 1])} {', '.join(phrases)}.")
    return " ".join(sentences)


def passages(
    events: Sequence[Event], names: Sequence[str], forced: Container[int] = (), start: int = 0
) -> list[Passage]:
    """Return a game in a few short lines per turn.

    `forced` holds the indexes of plays that left no choice.
    `start` is the index of the event to begin with, which must be the first of a passage.
    """
    told: list[Passage] = []
    mover = 0
    head, note = "", ""
    phrases: list[str] = []
    for index, event in enumerate(events[start:], start):
        if event[0] in ("roll", "out", "gameover"):
            mover = event[1] or 0
            told.append(Passage(event[1], _headline(event, names), first_event=index, last_event=index))
            continue
        lines = told[-1].lines
        if event[0] == "play" and (kind := parse_action(event[2]).kind) not in _DURING_A_WALK:
            head = f"going {_walk(event[2])}" if kind in ("move", "enter") else ""
            note = " (the only move)" if kind == "move" and index in forced else ""
            phrases = []
            lines.append("")
        elif not lines:  # a game from a position line may begin in mid-walk
            lines.append(head := "walking")
        if event[0] == "stop":
            head = head.removeprefix("going ") + ("" if head.endswith("gate") else f" to {event[2]}")
        else:
            _add_phrase(phrases, event, mover, names)
        lines[-1] = ": ".join(filter(None, (head + note, ", ".join(phrases))))
        told[-1].last_event = index
    return told


def chance_to_win(info: Sequence[str]) -> float | None:
    """Return the last estimate among a play's `info` lines, such as `win 0.634`, or None."""
    found = _last_estimate(info)
    return found.chance if found else None


def info_without_chance(info: Sequence[str]) -> list[str]:
    """Return a play's `info` lines without the estimate that `chance_to_win` finds in them."""
    lines = list(info)
    if found := _last_estimate(info):
        words = lines[found.line].split()
        del words[found.word : found.word + 2]
        lines[found.line : found.line + 1] = [" ".join(words)] if words else []
    return lines


def duration(microseconds: int) -> str:
    """Return a thinking time in seconds or milliseconds, whichever reads better."""
    if microseconds >= 1_000_000:
        return f"{microseconds / 1e6:.1f} s"
    return f"{microseconds / 1000:.{0 if microseconds >= 10_000 else 2}f} ms"


_DURING_A_WALK: Final = ("take", "steal", "peek", "skip")


class _WinClaim(NamedTuple):
    chance: float
    line: int  # where its `win` stands
    word: int


def _last_estimate(info: Sequence[str]) -> _WinClaim | None:
    for line in reversed(range(len(info))):
        words = info[line].split()
        words = words[: words.index("string")] if "string" in words else words
        if "win" in words[:-1]:
            word = words.index("win")
            try:
                chance = float(words[word + 1])
            except ValueError:
                continue
            if 0 <= chance <= 1:
                return _WinClaim(chance, line, word)
    return None


def _headline(event: Event, names: Sequence[str]) -> str:
    if event[1] is None:
        return "The game is a draw"
    name = subject(names[event[1] - 1])
    if event[0] == "roll":
        return f"{name} rolled {listed(event[2:])}"
    if event[0] == "out":
        return f"{name} {_WAYS_OUT.get(event[2], 'forfeited')}"
    return f"{name} won"


def _walk(action: str) -> str:
    parts = parse_action(action)
    if parts.kind == "enter":
        return "on to the gate"
    return f"{'forward' if parts.steps > 0 else 'back'} {abs(parts.steps)}"


def _add_phrase(phrases: list[str], event: Event, mover: int, names: Sequence[str]) -> None:
    match event:
        case ("play", _, action):
            phrases += _deed(action)
        case ("stole", _, victim, colour):
            phrases.append(f"stole {colour} from {names[victim - 1]}")
        case ("return", _, colour):
            phrases.append(f"lost {colour}")
        case ("door", seat, _, to):
            phrases.append(f"door to {to}" if seat == mover else f"which carried {names[seat - 1]} to {to}")
        case ("seen", _, slot, colour):
            if phrases[-1] == f"looked under {slot}":
                phrases[-1] = f"saw {colour} under {slot}"
            else:
                phrases.append(f"saw {colour}" if slot == SLOTS[0] else colour)
        case ("wrong", _):
            phrases.append("guessed wrong, lost all cards and went back to the start")


def _deed(action: str) -> list[str]:
    kind, *words = action.split(":")
    match kind:
        case "take":
            return [f"took {words[0]}"]
        case "peek":
            return [f"looked under {words[0]}"]
        case "swap":
            return [f"swapped {words[0]} with {words[1]}"]
        case "guess":
            return [f"laid out {listed(words)}"]
        case "pass":
            return ["passed, as no die could be used"]
    return []

"""The judge's reasons and a seat's odds, in sentences that state only what was computed or happened."""

from collections.abc import Iterator, Sequence
from typing import Final

from sphinx_cli.analysis.odds import Clue, clues, colour_chances
from sphinx_cli.analysis.reasons import Ending, Reason, ending_of, reasons_for
from sphinx_cli.game.actions import Action, parse_action
from sphinx_cli.game.pieces import GUARDS, SLOTS
from sphinx_cli.game.view import View
from sphinx_cli.narration.events import YOU, does, listed, possessive, subject

_MOST_REASONS: Final = 2
_MOST_CLUES: Final = 3
# These say nearly the same, so only the weightier of a pair is told.
_SAME_AS: Final = {"finish": "turns", "threat": "delay"}


def why(
    view: View, better: Sequence[Action], worse: Sequence[Action], names: Sequence[str], you: bool = False
) -> str:
    """Return a sentence or two on why `better` beats `worse`. Each is played on in the best way.

    `names` are by seat - 1. With `you`, the view's seat is addressed as "you".
    """
    names = [YOU if you and seat == view.seat else name for seat, name in enumerate(names, 1)]
    endings = ending_of(view, better), ending_of(view, worse)
    topics: dict[tuple[str, int], Reason] = {}
    for reason in reasons_for(view, *endings):
        topics.setdefault((_SAME_AS.get(reason.kind, reason.kind), reason.seat), reason)
    if not topics:
        return "The judge prefers it, but the race, the threats and the cards at risk show no clear reason."
    first, *others = list(topics.values())[:_MOST_REASONS]
    return " ".join(
        [_sentence(first, *endings, names), *(_sentence(other, *endings, names, True) for other in others)]
    )


def _sentence(reason: Reason, better: Ending, worse: Ending, names: Sequence[str], also: bool = False) -> str:
    """Return a reason in words. With `also`, it follows another."""
    mover, other = names[better.view.seat - 1], names[reason.seat - 1]
    if reason.better is None:
        chance = _percent(reason.worse or 0)
        return f"The other turn risks all cards on a guess that is right {chance} of the time."
    if reason.worse is None:
        if reason.better > 1 - 1e-6:
            return "It wins at once."
        return f"It guesses now, and is right {_percent(reason.better)} of the time."
    shares, turns = _apart(reason.better, reason.worse, "%", 0), _apart(reason.better, reason.worse, "f", 1)
    chances, needs = " instead of ".join(shares), "about {} more turns instead of {}".format(*turns)
    it = "It also" if also else "It"

    def after(deeds: Iterator[str], effect: str) -> str:
        """Join the effect to what only the better turn does, if anything stands out."""
        if done := list(deeds)[:2]:
            return f"{it} {listed(done)}, and then {effect}."
        return f"Also, {effect}." if also else f"After it, {effect}."

    gains, harm = _gains(better, worse), _harm(better, worse, reason.seat, names)
    match reason.kind:
        case "guess":
            return f"Its guess is likelier to be right: {chances}."
        case "threat":
            return after(harm, f"{possessive(other)} chance to win next turn is only {chances}")
        case "finish":
            return after(gains, f"{possessive(mover)} own chance to win next turn is {chances}")
        case "turns":
            return after(gains, f"{does(mover, 'needs')} {needs}")
        case "delay":
            return after(harm, f"{does(other, 'needs')} {needs}")
        case "steal":
            return (
                f"{it} protects the {reason.subject} card: {other} can steal it with "
                f"{shares[0]} of the rolls instead of {shares[1]}."
            )
        case "secret":
            return (
                f"{it} gives less away: {other} would rate the true colour of {reason.subject} at {chances}."
            )


def _apart(first: float, second: float, form: str, decimals: int) -> tuple[str, str]:
    """Return two figures in this format, with one decimal more if they would read alike."""
    decimals += f"{first:.{decimals}{form}}" == f"{second:.{decimals}{form}}"
    return f"{first:.{decimals}{form}}", f"{second:.{decimals}{form}}"


def _gains(better: Ending, worse: Ending) -> Iterator[str]:
    # A turn that stops at a look has further to go, so its cards and its square are not yet final.
    if better.new_look and better.new_look != worse.new_look:
        yield f"looks under {better.new_look}" + (f" instead of {worse.new_look}" if worse.new_look else "")
    if better.new_look or worse.new_look:
        return
    cards = [colour for colour in better.hand if colour not in worse.hand]
    if len(worse.hand) >= len(GUARDS):  # with enough cards for the gate, only a guard's colour can help
        possible = {colour for colours in better.view.arrangements() for colour in colours[: len(GUARDS)]}
        cards = [colour for colour in cards if colour in possible]
    if cards:
        yield f"ends with {listed(cards)} in hand"
    known = [sum(map(bool, ending.view.known[: len(GUARDS)])) for ending in (better, worse)]
    if known[0] > known[1]:
        yield "leaves more of the guards known"
    if (ahead := better.view.square - worse.view.square) > 0:
        yield f"gets {ahead} {'square' if ahead == 1 else 'squares'} further"


def _harm(better: Ending, worse: Ending, seat: int, names: Sequence[str]) -> Iterator[str]:
    if better.new_look or worse.new_look:
        return
    one, other, name = better.view, worse.view, names[seat - 1]
    if cards := [colour for colour in other.hands[seat - 1] if colour not in one.hands[seat - 1]]:
        yield f"steals {listed(cards)}"
    if one.at[seat - 1] != other.at[seat - 1]:
        yield f"leaves {name} on square {one.at[seat - 1]}"
    if sum(one.looked[seat - 1][: len(GUARDS)]) < sum(other.looked[seat - 1][: len(GUARDS)]):
        yield f"leaves fewer guards that {does(name, 'has')} seen"


def odds_rows(view: View) -> list[tuple[str, dict[str, float]]]:
    """Return each sphinx's name, with the chance of each colour under it."""
    return list(zip(SLOTS, colour_chances(view), strict=True))


def odds_evidence(view: View, names: Sequence[str]) -> list[str]:
    """Return a sentence for each of the strongest clues in the opponents' play. `names` are by seat - 1."""
    sentences = [_clue_sentence(clue, names[clue.seat - 1]) for clue in clues(view)[:_MOST_CLUES]]
    return sentences or ["No turn of an opponent clearly points to a colour."]


def _clue_sentence(clue: Clue, name: str) -> str:
    slot = SLOTS[clue.slot]
    deed = f"In round {clue.round} {name} {_deed(clue)}"
    if clue.looked_as:
        sphinx = slot if clue.looked_as == slot else f"{clue.looked_as} (now {slot})"
        deed = f"{subject(name)} looked at {sphinx}, and in round {clue.round} {_deed(clue)}"
    return f"{deed}: {clue.colour} under {slot} rose from {_percent(clue.before)} to {_percent(clue.after)}."


def _deed(clue: Clue) -> str:
    """Return the most telling thing that happened in the clue's turn."""
    cards: dict[str, str] = {}
    others, is_back = [], False
    for event in clue.events:
        if event[0] == "return":
            cards.pop(event[2], None)
        elif event[0] == "play":
            parts = parse_action(event[2])
            if parts.kind in ("move", "enter"):
                is_back = parts.steps < 0
            elif parts.kind in ("take", "steal"):
                cards[parts.colours[0]] = (
                    "stole" if parts.kind == "steal" else "went back for" if is_back else "took"
                )
            elif parts.kind == "guess":
                return f"wrongly guessed {listed(parts.colours)}"
            elif parts.kind == "swap":
                others.append(f"swapped {listed(SLOTS[slot] for slot in parts.slots)}")
    if clue.colour in cards:
        return f"{cards[clue.colour]} {clue.colour}"
    squares = [event[-1] for event in clue.events if event[0] in ("stop", "door") and event[1] == clue.seat]
    deeds = [f"{verb} {colour}" for colour, verb in cards.items()] + others
    return listed([*deeds[:1], f"went to square {squares[-1]}" if squares else "did not move"])


def _percent(chance: float) -> str:
    return f"{chance:.0%}"

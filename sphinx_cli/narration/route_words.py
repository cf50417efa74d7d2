"""Routes and actions in words, and as a person would type them."""

from collections.abc import Sequence
from itertools import groupby

from sphinx_cli.game.actions import SKIP, Action, parse_action
from sphinx_cli.game.phase import Phase
from sphinx_cli.game.pieces import GUARDS
from sphinx_cli.narration.events import listed
from sphinx_cli.narration.routes import ON_THE_WAY, Effect, Leg, Route
from sphinx_cli.narration.scene import Scene


def action_in_words(action: Action) -> str:
    """Return an action as a command, such as `forward 4` or `look under g1`."""
    kind, *words = action.split(":")
    match kind:
        case "move":
            steps = int(words[0])
            return f"{'forward' if steps > 0 else 'back'} {abs(steps)}"
        case "enter":
            return "walk to the gate"
        case "swap":
            return f"swap {words[0]} with {words[1]}"
        case "peek":
            return f"look under {words[0]}"
        case "guess":
            return f"lay out {listed(words)}"
        case "skip":
            return "decline"
    return " ".join([kind, *words])


def action_as_typed(action: Action) -> str:
    """Return the short form that can be typed for an action, such as `+4` or `look g1`."""
    kind, *words = action.split(":")
    if kind == "move":
        return words[0]
    return "gate" if kind == "enter" else " ".join([{"peek": "look"}.get(kind, kind), *words])


def route_as_typed(route: Route) -> str:
    """Return the line that plays a route, such as `+4 leave red -3 +3`. Cards are taken without a word."""
    effects = (effect for effect in route.effects if effect.kind not in ("lose", "door", "carry"))
    words = []
    for answer in route.answers:
        effect = next(effects) if answer.key[0] in ON_THE_WAY else None
        if answer.is_open:
            continue
        if effect and answer.action == SKIP:
            words.append(
                {"leave": f"leave {effect.what}", "spare": "steal nothing"}.get(effect.kind, "no look")
            )
        elif answer.key[0] is not Phase.TAKE:
            words.append(action_as_typed(answer.action))
    return " ".join(words or map(action_as_typed, route.actions))


def leg_in_words(leg: Leg, names: Sequence[str], typed: bool = False) -> str:
    """Return one use of a die with its effects, such as `forward 5 to 5: take red, door to 36`."""
    if not leg.action:
        head = f"on to {leg.landing}"
    elif leg.action.startswith("move"):
        head = f"{(action_as_typed if typed else action_in_words)(leg.action)} to {leg.landing}"
    else:
        head = action_in_words(leg.action)
    return with_details(head, effects_in_words(leg.effects, names))


def effects_in_words(effects: Sequence[Effect], names: Sequence[str]) -> list[str]:
    """Return a phrase for each effect. `take red` and `take blue` in a row become `take red and blue`."""
    phrases: list[str] = []
    for kind, alike in groupby(effects, key=lambda effect: effect.kind):
        if kind in ("take", "lose", "leave"):
            phrases.append(f"{kind} {listed(effect.what for effect in alike)}")
        elif kind != "no look":
            phrases += (_effect_in_words(effect, names) for effect in alike)
    return phrases


def with_details(label: str, details: Sequence[str]) -> str:
    """Return `label`, followed by a colon and the details if there are any."""
    return f"{label}: {', '.join(details)}" if details else label


def forced_moves_in_words(route: Route, names: Sequence[str]) -> list[str]:
    """Return a phrase for each move that would be forced after `route`."""
    phrases = []
    for leg in route.with_forced_moves().legs[len(route.legs) :]:
        steps = parse_action(leg.action).steps
        move = f"then the {abs(steps)} must go {'forward' if steps > 0 else 'back'} to {leg.landing}"
        details = effects_in_words(leg.effects, names)
        phrases.append(f"{move} ({', '.join(details)})" if details else move)
    return phrases


def guess_outlook(route: Route) -> str:
    """Return what awaits a route at the gate, going by the colours that the person knows."""
    guards = route.known[: len(GUARDS)]
    if lacking := [colour for colour in guards if colour and colour not in route.hand]:
        return f"guess, though you lack {listed(lacking)}"
    if None in guards:
        return "guess the guards (if wrong, you start again with no cards)"
    return "lay out the guards' colours and win"


def gains_in_words(route: Route, scene: Scene) -> str:
    """Return what a route comes to, such as `to 45, gain red, lose blue`."""
    guesses = [parse_action(action).colours for action in route.actions if action.startswith("guess")]
    if guesses:
        return "a certain win" if guesses[0] == scene.known[: len(GUARDS)] else "a guess at the guards"
    if route.enters:
        return "to the gate"
    before, phrases = scene.view.hands[route.seat - 1], []
    # A line that ends with a look may end in mid-walk.
    route = route.walked_out()
    if route.square != scene.view.at[route.seat - 1] or route.overlay().path:
        phrases.append(f"to {route.square}")
    for verb, held, other in (("gain", route.hand, before), ("lose", before, route.hand)):
        if colours := [colour for colour in held if colour not in other]:
            phrases.append(f"{verb} {listed(colours)}")
    for effect in route.effects:
        if effect.kind == "steal":
            phrases.append(f"rob {scene.names[effect.seat - 1]}")
        elif effect.kind == "carry" or (effect.kind == "look" and not effect.what):
            phrases.append(_effect_in_words(effect, scene.names))
    for action in route.actions:
        if action.startswith("swap"):
            phrases += swap_gains(action, scene)
    return ", ".join(phrases)


def line_with_gains(route: Route, scene: Scene) -> str:
    """Return a route as it is typed and what it comes to, such as `+4 -3 look g1: to 45, gain red`."""
    has_dice_left = bool(route.walked_out().moves)
    phrases = [gains_in_words(route, scene), "then choose again" * has_dice_left]
    return with_details(route_as_typed(route), list(filter(None, phrases)))


def swap_gains(swap: Action, scene: Scene) -> list[str]:
    """Return what a swap does for the viewer, as far as they can tell."""
    _, guard, edge = swap.split(":")
    upset = [scene.names[seat - 1] for seat in scene.seen_by(guard) if seat not in scene.seen_by(edge)]
    old_colour, new_colour = (scene.known[slot] for slot in parse_action(swap).slots)
    unaware = [*upset, scene.names[scene.view.seat - 1]] if old_colour and not new_colour else upset
    return [
        *([f"{guard} becomes {new_colour}"] if new_colour else []),
        *([f"{listed(unaware)} will no longer know {guard}"] if unaware else []),
    ]


def _effect_in_words(effect: Effect, names: Sequence[str]) -> str:
    match effect.kind:
        case "steal":
            return f"steal {effect.what} from {names[effect.seat - 1]}"
        case "spare":
            return f"pass {names[effect.seat - 1]}"
        case "look":
            return f"look under {effect.what}" if effect.what else "look at a sphinx"
        case "door":
            return f"door to {effect.square}"
    return f"sending {names[effect.seat - 1]} to {effect.square}"

"""What the full screen offers for a question: whole routes for the dice, and lists for the rest."""

import re
from collections.abc import Sequence
from typing import TypeAlias

from attrs import evolve
from rich.text import Text

from sphinx_cli.game.actions import PASS, SWAPS, parse_action
from sphinx_cli.game.phase import Phase
from sphinx_cli.game.pieces import GUARDS, SLOTS, SNAKES
from sphinx_cli.narration.route_words import (
    action_as_typed,
    guess_outlook,
    leg_in_words,
    line_with_gains,
    swap_gains,
)
from sphinx_cli.narration.routes import ON_THE_WAY, Route, route_of, routes_by_square
from sphinx_cli.narration.scene import Overlay, Scene
from sphinx_cli.play.coach import Advice
from sphinx_cli.play.dialogue import PendingQuestion
from sphinx_cli.play.menus import BACK, PLAYING_KINDS, Choice, Menu
from sphinx_cli.play.typed import Mistake, read_route, square_named
from sphinx_cli.ui.screens import theme
from sphinx_cli.ui.screens.menu_screen import Selectable, Selection

# A route to play, a choice of the menu, or a line to submit as if it were typed.
Pick: TypeAlias = Route | Choice | str


def heading_of(question: PendingQuestion) -> str:
    """Return the question as the full screen puts it. The dice speak for themselves."""
    return {"dice": "", "swap": "Snakes! Swap which two sphinxes?"}.get(question.kind, question.menu.question)


def narrowed_by(typed: str, question: PendingQuestion) -> Selection[Pick] | None:
    """Return the routes that begin with the typed moves, or end on the typed square; or else None."""
    if question.kind != "dice" or not typed:
        return None
    if (square := square_named(typed)) is None:
        return _typed_routes(question.scene, typed)
    everything = _all_routes(question)
    row = row_ending_on(square, everything)
    return None if row is None else Selection([everything.rows[row]], False, is_narrowed=True)


def selection_for(question: PendingQuestion) -> Selection[Pick]:
    """Return what there is to choose from."""
    if question.kind == "dice":
        return _all_routes(question)
    if question.kind == "swap":
        back: list[list[Selectable[Pick]]] = (
            [[Selectable(Text(BACK.label), BACK)]] if BACK in question.menu.choices else []
        )
        return Selection(
            [*([_swap_item(swap, question.scene)] for swap in SWAPS), *back],
            row=SWAPS.index(_usual_swap(question)),
        )
    rows = [[_menu_item(choice, question)] for choice in question.menu.choices]
    return Selection(rows, numbered=question.kind != "pause", row=_usual_row(question))


def selection_of_advice(advice: Sequence[Advice], question: PendingQuestion) -> Selection[Pick]:
    """Return a hint's turns, to be previewed and played like any other."""
    scene = question.scene
    rows: list[list[Selectable[Pick]]] = []
    for turn in advice:
        words = theme.prose(line_with_gains(turn.route, scene))
        label = Text.assemble((f"{turn.chance:.1%} ", theme.STRONG), words)
        rows.append([Selectable(label, turn.route, overlay=turn.route.overlay())])
    return Selection(rows, numbered=question.kind != "dice")


def row_ending_on(square: int, selection: Selection[Pick]) -> int | None:
    """Return the row of the routes that end on a square, the selected row if there are several; or None."""
    overlays = {row: items[0].overlay for row, items in enumerate(selection.rows)}
    rows = [row for row, overlay in overlays.items() if overlay.ends.get(square) == overlay.seat]
    return selection.row if selection.row in rows else next(iter(rows), None)


def with_signs(typed: str, scene: Scene) -> str:
    """Return a line with each bare digit read as that die, forward: `43-3` becomes `+4 +3 -3`."""
    if typed.startswith("why "):
        return f"why {with_signs(typed.removeprefix('why '), scene)}"
    if not re.fullmatch(r"[-+0-9 ]+", typed):
        return typed
    has_large_die = any(die != SNAKES and die > 9 for die in scene.view.dice)
    moves = re.findall(r"([-+]?) *([0-9]+)" if has_large_die else r"([-+]?) *([0-9])", typed)
    return " ".join(f"{sign or '+'}{number}" for sign, number in moves) or typed


def _all_routes(question: PendingQuestion) -> Selection[Pick]:
    scene = question.scene
    groups = routes_by_square(Route.at_start(scene.view, scene.known))
    planned = question.lesson.route(scene.view, walks_only=True) if question.lesson else question.route
    for routes in groups if planned and question.lesson else ():
        if planned and routes[0].square == planned.square:
            routes[:] = [planned, *(route for route in routes if route.hand != planned.hand)]
    rows = _route_rows(groups, scene)
    for choice in question.menu.choices:
        if isinstance(choice.leads_to, Menu):
            rows.append(
                [Selectable(Text("swap first"), choice, ["Snakes: make the swap now, and move afterwards."])]
            )
        elif choice.leads_to == PASS:
            rows.append([Selectable(Text("pass"), choice, ["Stay here, and end your turn."])])
    selection = Selection(rows, numbered=False)
    here = (Phase.MOVE, scene.view.square, scene.view.dice, None)
    # A route that ended at the interruption says nothing of where to go from here.
    if planned and any(answer.key == here for answer in planned.answers):
        _select_rest_of(planned, groups, selection)
    return selection


def _select_rest_of(planned: Route, groups: Sequence[Sequence[Route]], selection: Selection[Pick]) -> None:
    """Select the route that ends as the guide's does, or as an interrupted one was meant to."""
    for row, routes in enumerate(groups):
        if routes[0].square == planned.square:
            selection.row = row
            selection.variant = next(
                (index for index, route in enumerate(routes) if route.hand == planned.hand), 0
            )


def _typed_routes(scene: Scene, typed: str) -> Selection[Pick] | None:
    """Return the typed moves by themselves, and then the whole routes that begin with them."""
    line = with_signs(typed, scene)
    try:
        begun = read_route(line, scene).route
    except Mistake:
        return None
    if not begun.answers or any(action.startswith("guess") for action in begun.actions):
        return None
    route = begun.with_forced_moves()
    groups = routes_by_square(begun) if route.moves else []
    rows = _route_rows([[route], *groups], scene)
    rows[0] = [evolve(rows[0][0], target=line)]
    return Selection(rows, numbered=False, is_narrowed=True)


def _route_rows(groups: Sequence[Sequence[Route]], scene: Scene) -> list[list[Selectable[Pick]]]:
    reachable = frozenset(routes[0].square for routes in groups)
    return [
        [
            Selectable(
                _route_label(route, scene),
                route,
                _route_details(route, scene),
                evolve(route.overlay(), reachable=reachable),
            )
            for route in routes
        ]
        for routes in groups
    ]


def _route_label(route: Route, scene: Scene) -> Text:
    """Return a route in a few signs, such as `to 45  +4 -3 +3  +[R] Ψ`. A forced move has a `!`."""
    moves = (leg for leg in route.legs if leg.action.startswith(("move", "enter")))
    dice = " ".join(action_as_typed(leg.action) + "!" * leg.forced for leg in moves)
    width = 3 * sum(die != SNAKES for die in scene.view.dice)
    end = "win" if route.wins else "guess" if route.enters else f"to {route.square}"
    label = Text.assemble(f"{end:<6} ", (f"{dice:<{width}}", theme.MOVE))
    before = scene.view.hand
    signs = [theme.card(colour, "+") for colour in route.hand if colour not in before]
    signs += [theme.card(colour, "-") for colour in before if colour not in route.hand]
    for effect in route.effects:
        if effect.kind == "look":
            signs.append(Text(theme.MUMMY, theme.GOLD))
        elif effect.kind in ("steal", "carry"):
            signs.append(
                Text(f"{'rob' if effect.kind == 'steal' else 'send'} {theme.PAWNS[effect.seat - 1]}")
            )
    return Text(" ").join([label, *signs])


def _route_details(route: Route, scene: Scene) -> list[str]:
    lines = [
        ("Forced: " if leg.forced else "") + leg_in_words(leg, scene.names, typed=True) for leg in route.legs
    ]
    if route.enters:
        lines.append(f"then {guess_outlook(route)}")
    elif SNAKES in route.state.dice and not route.moves:
        lines.append("then the swap")
    return lines


def _swap_item(swap: str, scene: Scene) -> Selectable[Pick]:
    slots = swap.split(":")[1:]
    sides = (
        f"{slot} {scene.known[SLOTS.index(slot)] or '?':<6}" if scene.reminders else slot for slot in slots
    )
    gains = ", ".join(swap_gains(swap, scene))
    route = route_of(scene.view, [swap]).with_forced_moves()
    details = [gains] if gains else []
    details += _route_details(route, scene)[1:]
    return Selectable(theme.prose(" ↔ ".join(sides)), Choice("", swap), details, route.overlay())


def _usual_swap(question: PendingQuestion) -> str:
    """Return the swap to select at first: the guide's, or one that spares what the person has achieved."""
    if question.lesson and question.lesson.actions[0] in SWAPS:
        return question.lesson.actions[0]
    scene = question.scene

    def progress(slot: int) -> int:
        colour = scene.known[slot]
        return (colour is not None) + (colour in scene.view.hand)

    def gain(swap: str) -> int:
        guard, edge = parse_action(swap).slots
        return progress(edge) - progress(guard)

    return max(SWAPS, key=gain)


def _menu_item(choice: Choice, question: PendingQuestion) -> Selectable[Pick]:
    view, leads_to = question.scene.view, choice.leads_to
    if question.kind not in PLAYING_KINDS:
        overlay = question.route.overlay() if question.route else Overlay()
    elif leads_to in view.legal and view.phase in ON_THE_WAY:
        overlay = route_of(view, [str(leads_to)]).with_forced_moves().overlay()
    else:
        overlay = Overlay(slots=frozenset(choice.words) & frozenset(SLOTS))
    return Selectable(theme.prose(choice.label), choice, overlay=overlay)


def _usual_row(question: PendingQuestion) -> int:
    """Return the row to select at first: the guide's, the most useful card, or the first unknown sphinx."""
    scene = question.scene
    if question.kind != "choice" or scene.view.phase not in ON_THE_WAY:
        return 0
    if question.lesson:
        usual = question.lesson.actions[0]
    elif scene.view.phase is not Phase.PEEK:
        usual = Route.at_start(scene.view, scene.known).then_usual_answer().actions[0]
    else:
        unknown = (slot for slot, colour in zip(SLOTS, scene.known, strict=True) if colour is None)
        usual = f"peek:{next(unknown, GUARDS[0])}"
    return question.menu.path_to(usual)[0] - 1

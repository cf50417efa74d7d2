"""Routes: ways to spend a turn, found by trying them on the rules with made-up sphinxes."""

from collections.abc import Iterable, Iterator, Sequence
from heapq import heappop, heappush
from itertools import count
from typing import Final, Literal, NamedTuple, TypeAlias

from attrs import evolve, frozen

from sphinx_cli.game.actions import PASS, SKIP, Action, parse_action
from sphinx_cli.game.phase import Phase
from sphinx_cli.game.pieces import GUARDS, HAND_COLOURS, SLOTS, Dice, Known
from sphinx_cli.game.state import State
from sphinx_cli.game.view import View, state_of
from sphinx_cli.narration.events import offered_colours
from sphinx_cli.narration.scene import Overlay, path_between

# What tells one question of a turn from the others: the phase, the square, the dice left and the walk's goal.
QuestionKey: TypeAlias = tuple[Phase, int, Dice, int | None]
ON_THE_WAY: Final = (Phase.STEAL, Phase.TAKE, Phase.PEEK)


class Effect(NamedTuple):
    """Something that happens during a walk, or at its end."""

    kind: Literal["take", "leave", "lose", "steal", "spare", "look", "no look", "door", "carry"]
    square: int  # where it happens; for `door` and `carry`, where the pawn comes out
    what: str = ""  # the colour, or for `look` the sphinx if it is chosen yet
    seat: int = 0  # the opponent who is robbed, spared or carried


@frozen
class Leg:
    """One use of a die, with the answers given on the way; or a guess, or a pass."""

    action: Action  # empty for the rest of a walk that had begun before the route
    start: int
    landing: int  # before any door turns
    forced: bool = False  # no other move was possible
    effects: tuple[Effect, ...] = ()


class Answer(NamedTuple):
    """An action of a route, and the question that it answers."""

    key: QuestionKey
    action: Action
    is_open: bool = False  # it stands in for a choice that the person has yet to make: which sphinx or card


@frozen(eq=False)
class Route:
    """Some actions from a position, and what they lead to. In `state`, the unseen sphinxes are made up."""

    seat: int
    known: Known  # what the person knew at the start, to choose among cards to steal
    state: State  # after the actions
    answers: tuple[Answer, ...] = ()
    legs: tuple[Leg, ...] = ()

    @classmethod
    def at_start(cls, view: View, known: Known | None = None) -> "Route":
        """Return the route that has done nothing yet."""
        return cls(view.turn, known or view.known, state_of(view, view.arrangements()[0]))

    @property
    def square(self) -> int:
        """Where the pawn stands afterwards; the gate, if it guesses there."""
        return self.state.board.gate if self.enters else self.state.at[self.seat - 1]

    @property
    def enters(self) -> bool:
        """Whether the route goes to the gate, or is on its way there."""
        return any(leg.landing == self.state.board.gate for leg in self.legs)

    @property
    def wins(self) -> bool:
        """Whether the route brings the three cards to the gate that the person knows to be the guards'."""
        return self.enters and set(self.known[: len(GUARDS)]) <= set(self.hand)

    @property
    def hand(self) -> tuple[str, ...]:
        """The cards held afterwards."""
        return HAND_COLOURS[self.state.hands[self.seat - 1]]

    @property
    def actions(self) -> tuple[Action, ...]:
        """Every action, forced ones and stand-ins too."""
        return tuple(answer.action for answer in self.answers)

    @property
    def effects(self) -> list[Effect]:
        """The effects of all legs, in order."""
        return [effect for leg in self.legs for effect in leg.effects]

    @property
    def looks(self) -> bool:
        """Whether the route looks under a sphinx."""
        return any(effect.kind == "look" for effect in self.effects)

    @property
    def moves(self) -> list[Action]:
        """The ways to use a number next. Of those to the gate only one counts, as the moves end there."""
        legal = self.state.legal
        enters = [action for action in legal if action.startswith("enter")]
        return [action for action in legal if action.startswith("move")] + enters[:1]

    def then(self, action: Action, is_open: bool = False) -> "Route":
        """Return the route that goes on with `action`, which must be legal."""
        before, state = self.state, self.state.copy()
        state.apply(action)
        square, parts = before.at[self.seat - 1], parse_action(action)
        legs = self.legs
        if before.phase in ON_THE_WAY:
            begun = Leg("", square, square if before.to is None else before.to)
            legs, leg = legs[:-1], legs[-1] if legs else begun
            effects = [_effect_of_answer(before, action, is_open)]
        else:
            landing = before.board.gate if parts.kind == "enter" else square + parts.steps
            leg, effects = (
                Leg(action, square, landing, forced=self.moves == [action] and parts.kind == "move"),
                [],
            )
        effects += _effects_of_events(state, square, leg.landing)
        leg = evolve(leg, effects=(*leg.effects, *effects))
        answer = Answer(question_key(before), action, is_open)
        return Route(self.seat, self.known, state, (*self.answers, answer), (*legs, leg))

    def then_usual_answer(self) -> "Route":
        """Return the route that answers a question on the way as people usually do: take, steal, look."""
        state = self.state
        if state.phase is Phase.PEEK:
            return self.then(f"peek:{SLOTS[0]}" if None in self.known else SKIP, is_open=True)
        if state.phase is Phase.TAKE:
            return self.then(f"take:{offered_colours(state.legal)[0]}")
        # A card stolen on a square of its colour would go straight back.
        lying_here = state.board.card_at[state.at[self.seat - 1]]
        loot = [colour for colour in offered_colours(state.legal) if colour != lying_here]
        if not loot:
            return self.then(SKIP)
        return self.then(f"steal:{max(loot, key=self._worth)}", is_open=len(loot) > 1)

    def walked_out(self) -> "Route":
        """Return the route with the walk that is under way finished, by the usual answers."""
        route = self
        while route.state.phase in ON_THE_WAY:
            route = route.then_usual_answer()
        return route

    def with_forced_moves(self) -> "Route":
        """Return the route with its walk finished, and then every move for which there is no other."""
        route = self.walked_out()
        while len(moves := route.moves) == 1 and moves[0].startswith("move"):
            route = route.then(moves[0]).walked_out()
        return route

    def overlay(self) -> Overlay:
        """Return what the board shows of this route."""
        path: dict[int, int] = {}
        doors: set[int] = set()
        slots: list[str] = []
        for leg in self.legs:
            path |= path_between(leg.start, leg.landing)
            for effect in leg.effects:
                if effect.kind == "door":
                    doors |= {leg.landing, effect.square}
            if leg.action.startswith("swap"):
                slots += (SLOTS[slot] for slot in parse_action(leg.action).slots)
        effects = self.effects
        last_at = {effect.square: effect.kind for effect in effects if effect.kind in ("take", "lose")}
        carried = {
            self.state.at[effect.seat - 1]: effect.seat for effect in effects if effect.kind == "carry"
        }
        is_walking = self.state.phase in ON_THE_WAY and self.legs
        return Overlay(
            seat=self.seat,
            path=path,
            stops={
                leg.landing: leg.landing - leg.start for leg in self.legs if leg.action.startswith("move")
            },
            doors=frozenset(doors),
            ends=carried | {self.legs[-1].landing if is_walking else self.square: self.seat} if path else {},
            gained=frozenset(square for square, kind in last_at.items() if kind == "take"),
            lost=frozenset(square for square, kind in last_at.items() if kind == "lose"),
            slots=frozenset([*slots, *(effect.what for effect in effects if effect.kind == "look")]),
        )

    def appeal(self) -> tuple[int, ...]:
        """Return a key by which routes to one square are sorted, the most rewarding last."""
        others = sum(hand.bit_count() for hand in self.state.hands) - len(self.hand)
        return (
            self.looks,
            sum(map(self._worth, self.hand)),
            -others,
            -self.actions.count(SKIP),
        )

    def _worth(self, colour: str) -> int:
        """Rank a card: a guard's colour, then one that may be a guard's, then the rest."""
        guards = self.known[: len(GUARDS)]
        return 4 if colour in guards else 2 if colour not in self.known and None in guards else 1


def question_key(state: State) -> QuestionKey:
    """Return what identifies the question that `state` asks, within its turn."""
    return state.phase, state.at[state.seat - 1], state.dice, state.to


def route_of(view: View, actions: Iterable[Action]) -> Route:
    """Return the route of these actions, which must be legal one after another."""
    route = Route.at_start(view)
    for action in actions:
        route = route.then(action)
    return route


def whole_routes(start: Route) -> Iterator[Route]:
    """Yield one route for each distinct outcome of using all the numbers that `start` has left.

    A swap that is owed is left for afterwards. Of routes with one outcome, that which declines least is kept.
    """
    order, visited = count(), set()
    queue = [(0, next(order), start)]
    while queue:
        declined, _, route = heappop(queue)
        state = route.state
        position = (state.phase, tuple(state.at), tuple(state.hands), state.dice, state.to, route.looks)
        key = (*position, state.robbed) if route.moves or state.phase in ON_THE_WAY else position
        if key in visited:
            continue
        visited.add(key)
        if state.phase in ON_THE_WAY:
            heappush(queue, (declined, next(order), route.then_usual_answer()))
            if state.phase is not Phase.PEEK:
                heappush(queue, (declined + 1, next(order), route.then(SKIP)))
            continue
        for move in route.moves:
            heappush(queue, (declined, next(order), route.then(move)))
        if route is not start and not any(move.startswith("move") for move in route.moves):
            yield route.then(PASS) if PASS in state.legal else route


def routes_by_square(start: Route) -> list[list[Route]]:
    """Return the whole routes grouped by the square where they end, the furthest square first.

    The gate comes first only if the win is certain. In a group, the most rewarding route comes first.
    """
    groups: dict[int, list[Route]] = {}
    for route in whole_routes(start):
        groups.setdefault(route.square, []).append(route)
    for routes in groups.values():
        routes.sort(key=Route.appeal, reverse=True)

    def place(routes: Sequence[Route]) -> int:
        best = routes[0]
        return -1 if best.enters and not best.wins else best.square

    return sorted(groups.values(), key=place, reverse=True)


def victim_of(at: Sequence[int | None], thief: int) -> int:
    """Return the seat whose pawn `thief` is passing."""
    return next(seat for seat, square in enumerate(at, 1) if square == at[thief - 1] and seat != thief)


def _effect_of_answer(before: State, action: Action, is_open: bool) -> Effect:
    square, what = before.at[before.seat - 1], action.partition(":")[2]
    if before.phase is Phase.PEEK:
        return Effect("no look" if action == SKIP else "look", square, "" if is_open else what)
    if before.phase is Phase.TAKE:
        return Effect("leave" if action == SKIP else "take", square, offered_colours(before.legal)[0])
    return Effect("spare" if action == SKIP else "steal", square, what, victim_of(before.at, before.seat))


def _effects_of_events(state: State, start: int, landing: int) -> Iterator[Effect]:
    """Yield the losses and doors of the step that led to `state`, which walked on from `start`."""
    mover, step = state.events[0][1], 1 if landing > start else -1
    stole = any(event[0] == "stole" for event in state.events)
    squares = range(start if stole else start + step, landing + step, step)
    for event in state.events:
        match event:
            case ("return", _, colour):
                where = next((square for square in squares if state.board.card_at[square] == colour), start)
                yield Effect("lose", where, colour)
            case ("door", seat, _, to):
                yield Effect("door", to) if seat == mover else Effect("carry", to, seat=seat)

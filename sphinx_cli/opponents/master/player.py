"""One seat of master in the C library, which follows a game from the views that it is shown."""

from collections.abc import Callable, Sequence
from ctypes import POINTER, c_bool, c_float, c_int, c_int16, c_uint64, c_void_p
from math import inf
from time import monotonic
from typing import Final, NamedTuple

from sphinx_cli.engine.structs import (
    MAX_ROUNDS,
    NONE,
    ArrangementsPointer,
    CState,
    StatePointer,
    action_number,
    action_word,
    c_arrangements,
    c_state,
)
from sphinx_cli.game.actions import Action
from sphinx_cli.game.events import Event
from sphinx_cli.game.phase import Phase
from sphinx_cli.game.pieces import ARRANGEMENTS, COLOURS, SLOTS, SNAKES
from sphinx_cli.game.view import View
from sphinx_cli.opponents.library import Handle, opponents_function
from sphinx_cli.opponents.master.model import Model
from sphinx_cli.opponents.master.settings import Settings

# The positions of the search's limit that fit in a millisecond, with room for a slow or busy machine.
_POSITIONS_PER_MS: Final = 100
_LEAST_POSITIONS: Final = 300
# The share of the time left that one question may take.
_CLOCK_SHARE: Final = 1 / 6
_MOVETIME_SHARE: Final = 1 / 2
_ROLLED, _PLAYED, _SAW, _WENT_OUT = range(4)
_NO_ARRANGEMENT: Final = "no arrangement of the sphinxes fits the view's looks and wrong guesses"

_search_new = opponents_function("master_search_new", c_void_p)
_player_new = opponents_function("master_player_new", c_void_p, c_void_p, c_void_p, Settings)
_new_game = opponents_function("master_follow_new_game", c_bool, c_void_p, c_int, c_int, c_int, c_uint64)
_follow = opponents_function("master_follow", c_bool, c_void_p, c_int, c_int, c_int, c_int)
_has_followed = opponents_function("master_has_followed", c_bool, c_void_p, StatePointer)
_set_possible = opponents_function("master_set_possible", None, c_void_p, ArrangementsPointer)
_set_limit = opponents_function("master_set_limit", None, c_void_p, c_int)
_choose = opponents_function("master_choose", c_int16, c_void_p, StatePointer, POINTER(c_float))
_lookahead_start = opponents_function("master_lookahead_start", c_void_p, c_void_p, StatePointer)
_lookahead_sample = opponents_function("master_lookahead_sample", c_bool, c_void_p)
_lookahead_finish = opponents_function("master_lookahead_finish", None, c_void_p)
_arrangement_chances = opponents_function(
    "master_arrangement_chances", c_int, c_void_p, StatePointer, c_void_p
)
_prospects_after = opponents_function(
    "master_prospects_after", c_int, c_void_p, StatePointer, c_void_p, c_int, c_void_p
)


class Prospects(NamedTuple):
    """How a seat stands between two turns, by its own looks and without what it may infer."""

    turns: float  # the mean turns that it would need alone
    next_turn: float  # its best chance to win in its next turn, with steals and gambles, if no pawn moves


class Player(Handle):
    """A `master_player` with working memory of its own. Only one thread may use it at a time."""

    def __init__(self, model: Model, settings: Settings) -> None:
        self._model, self._settings = model, settings
        self._search = Handle(_search_new(), "master_search_free")
        super().__init__(_player_new(model, self._search, settings), "master_player_free")
        self._game: tuple[int, ...] | None = None
        self._events: tuple[Event, ...] = ()

    def choose(self, view: View) -> tuple[Action, float]:
        """Return the action to play, and the chance to win."""
        require_question(view)
        seconds = _seconds_for_question(view)
        deadline = monotonic() + seconds
        # Counting positions, and not time, keeps the play repeatable.
        positions = max(_LEAST_POSITIONS, seconds * 1000 * _POSITIONS_PER_MS)
        _set_limit(self, int(min(self._settings.limit, positions)))
        chance = c_float()
        action = _choose(self, self.consider(view, deadline), chance)
        if action == NONE:
            raise ValueError(_NO_ARRANGEMENT)
        return action_word(action), chance.value

    def consider(self, view: View, deadline: float = inf) -> CState:
        """Do as `follow`, and look ahead wherever master would have in the present turn.

        So play and advice have the same values, at whichever question of the turn they are first asked.
        """
        state = self._follow(view, lambda: self._look_ahead(None, deadline))
        self._look_ahead(state, deadline)
        return state

    def _look_ahead(self, state: CState | None, deadline: float) -> None:
        if lookahead := _lookahead_start(self, state):
            try:
                while monotonic() < deadline and _lookahead_sample(lookahead):
                    pass
            finally:
                _lookahead_finish(lookahead)

    def belief(self, view: View) -> list[float]:
        """Return the chance of each of `ARRANGEMENTS`, from the seat's looks and the opponents' play."""
        chances = (c_float * len(ARRANGEMENTS))()
        if _arrangement_chances(self, self.follow(view), chances) == NONE:
            raise ValueError(_NO_ARRANGEMENT)
        return list(chances)

    def prospects(self, view: View, actions: Sequence[Action]) -> list[Prospects | None]:
        """Return each seat's prospects after the view's turn goes on with `actions`, or None if it is out.

        They are means over the belief of the view's seat. After the actions, or after a look among them that
        shows something new, the turn is finished in the best way. A guess counts as wrong.
        """
        require_question(view)
        state, numbers = self.follow(view), (c_int16 * len(actions))(*map(action_number, actions))
        by_seat = (c_float * 2 * view.players)()
        if _prospects_after(self, state, numbers, len(actions), by_seat) == NONE:
            raise ValueError("an action is illegal, the turn is too large, or no arrangement fits the view")
        return [None if at == NONE else Prospects(*pair) for pair, at in zip(by_seat, state.at, strict=False)]

    def follow(self, view: View) -> CState:
        """Read the events that are new, and return the view's state.

        A view of another game starts afresh. From a view without its events, nothing is inferred.
        """
        return self._follow(view, lambda: None)

    def _follow(self, view: View, before_own_play: Callable[[], None]) -> CState:
        state = c_state(view)
        game = view.players, min(view.rounds, MAX_ROUNDS), view.seat - 1, view.seed % 2**64
        if view.board != self._model.board or not 1 <= view.seat <= view.players:
            raise ValueError("the view is of another board, or of a seat that does not exist")
        read = len(self._events)
        if game != self._game or view.events[:read] != self._events:
            _new_game(self, *game)
            read = 0
        self._game = None
        if self._read_from(view.events, read, before_own_play) and _has_followed(self, state):
            self._game, self._events = game, view.events
        else:
            _new_game(self, *game)
            _set_possible(self, c_arrangements(view.wrong_guesses))
        return state

    def _read_from(self, events: tuple[Event, ...], first: int, before_own_play: Callable[[], None]) -> bool:
        """Return whether the rules allow the events. The call comes before each play since the last roll."""
        last_roll = max((i for i in range(first, len(events)) if events[i][0] == "roll"), default=-1)
        for i, event in enumerate(events[first:], first):
            if i > last_roll and event[0] == "play":
                before_own_play()
            if not self._read(event):
                return False
        return True

    def _read(self, event: Event) -> bool:
        """Return whether the rules allow the event. Those that follow from an action need no reading."""
        match event:
            case ("play", _, action):
                numbers = _PLAYED, action_number(action), 0, 0
            case ("roll", _, first, second, face):
                numbers = _ROLLED, first, second, 0 if face == SNAKES else face
            case ("seen", _, slot, colour):
                numbers = _SAW, SLOTS.index(slot), COLOURS.index(colour), 0
            case ("out", seat, _):
                numbers = _WENT_OUT, seat - 1, 0, 0
            case _:
                return True
        return bool(_follow(self, *numbers))


def require_question(view: View) -> None:
    """Raise ValueError unless the view's seat has an action to choose."""
    if view.turn != view.seat or view.phase in (Phase.ROLL, Phase.OVER):
        raise ValueError(f"seat {view.seat} has no action to choose in this view")


def _seconds_for_question(view: View) -> float:
    if view.movetime_ms is not None:
        return view.movetime_ms * _MOVETIME_SHARE / 1000
    if view.time_ms is not None:
        return view.time_ms * _CLOCK_SHARE / 1000
    return inf

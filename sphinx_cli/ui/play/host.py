"""People at a table: what each is shown, when the keyboard changes hands, and saving as they go."""

import time
from collections.abc import Callable, Mapping, Sequence
from typing import Final

from attrs import evolve

from sphinx_cli.game.actions import RESIGN
from sphinx_cli.game.events import Event
from sphinx_cli.game.pieces import GUARDS
from sphinx_cli.game.state import State
from sphinx_cli.game.view import view_of
from sphinx_cli.narration.events import Passage, listed, passages, subject
from sphinx_cli.records.game import OUT_PREFIX, GameRecord, Play, Remark
from sphinx_cli.records.run import Run
from sphinx_cli.records.saved_game import SavedGame
from sphinx_cli.referee.seat import Fault, Seat
from sphinx_cli.referee.table import Table
from sphinx_cli.text import printable, shorten
from sphinx_cli.ui.play.display import Display
from sphinx_cli.ui.play.help_pages import WELCOME, to_do
from sphinx_cli.ui.play.preview import obvious_action
from sphinx_cli.ui.play.prompt import Prompt
from sphinx_cli.ui.widgets.scene import Scene, without_looks

_PAUSE_SECONDS: Final = 0.5
_EXPLANATION_CHARS: Final = 200


class Host:
    """It sits in every seat, so that it can save and show the game before anybody is asked."""

    def __init__(
        self,
        run: Run,
        saved: SavedGame,
        bots: Mapping[int, Seat],
        display: Display,
        save: Callable[[SavedGame], str],
    ) -> None:
        """`bots` are by seat; the other seats are people's. `save` saves a game, and says so."""
        fixture = run.schedule.fixture(1)
        self._names = [printable(name) for name in fixture.seats]
        seats = range(1, len(fixture.seats) + 1)
        self.people = [seat for seat in seats if seat not in bots]
        self._reminders = saved.reminders
        self._display = display
        self._store = save
        self._dialogue = Prompt(display, saved.ask_all, self.save)
        self._table = Table(run, fixture, [_HostedSeat(self, bots.get(seat)) for seat in seats])
        if saved.turns:
            self._table.restore(saved.turns, saved.forfeits)
        self._at_keyboard = self.people[0] if len(self.people) == 1 else None
        self._seeds: dict[int, int] = {}
        self._told: dict[int | None, list[Passage]] = {}
        self._pause = _PAUSE_SECONDS
        # Both count among the plays that somebody was asked for.
        self._not_shown: set[int] = set()
        self._looks_shown_up_to = 0

    def play(self) -> GameRecord:
        return self._table.play()

    def save(self) -> str:
        table = self._table
        return self._store(
            SavedGame(
                reminders=self._reminders,
                ask_all=self._dialogue.ask_all,
                turns=table.turns,
                forfeits=table.forfeits,
            )
        )

    def take_seat(self, seat: int, seed: int) -> None:
        self._seeds[seat] = seed

    def before_bot(self, state: State) -> None:
        self.save()
        self._show_last_look(state)
        if any(seat in self.people for seat in state.playing):
            alone = len(self.people) == 1
            self._display.watch(self._scene(state, self.people[0] if alone else None), self._pause)

    def ask_person(self, state: State) -> Play:
        self.save()
        self._show_last_look(state)
        scene = self._scene(state, state.seat)
        if not self._dialogue.ask_all and (obvious := obvious_action(scene.view)):
            self._not_shown.add(len(self._asked_plays(state.events)))
            return (obvious, 0, None)
        self._hand_over(state, state.seat)
        started = time.monotonic()
        action = self._dialogue.choose(scene)
        seconds = time.monotonic() - started
        if action.startswith("move"):
            # Bots move no more slowly than the person does, so that the hasty are never kept waiting.
            self._pause = min(_PAUSE_SECONDS, seconds / 2)
        timing = (round(seconds * 1e6), None)
        if action == RESIGN:
            fault = Fault(RESIGN, "resigned")
            fault.timing = timing
            raise fault
        return (action, *timing)

    def final_scene(self) -> Scene:
        """The game is over, so the sphinxes are turned up."""
        state = self._table.state
        scene = self._scene(state, self.people[0] if len(self.people) == 1 else None)
        revealed = evolve(scene.view, known=state.sphinxes)
        # The last passage is the result, which the verdict tells.
        return evolve(scene, view=revealed, news=scene.news[:-1], unread=scene.unread - 1, welcome="")

    def verdict(self) -> str:
        state = self._table.state
        if state.winner is not None:
            result = (
                f"{subject(self._names[state.winner - 1])} won{'!' if state.winner in self.people else '.'}"
            )
        else:
            result = "A draw: the last round has ended."
        return f"{result} The guards were {listed(state.sphinxes[: len(GUARDS)])}."

    def _hand_over(self, state: State, seat: int) -> None:
        if self._at_keyboard != seat:
            name = self._names[seat - 1]
            if self._at_keyboard is not None:
                self._display.conceal()
            text = f"Pass the keyboard to {name}. Everybody else, look away."
            self._dialogue.pause(self._scene(state, None), text, f"I am {name}")
            self._at_keyboard = seat

    def _show_last_look(self, state: State) -> None:
        """Stop at what a person has just seen, if the next screen would not show it."""
        asked = self._asked_plays(state.events)
        if len(asked) == self._looks_shown_up_to:
            return
        self._looks_shown_up_to = len(asked)
        if (seat := state.events[asked[-1]][1]) is None or seat not in self.people:
            return
        just_now = view_of(state, seat, state.events[asked[-1] :]).events
        looks = [f"{event[3]} under {event[2]}" for event in just_now if event[0] == "seen"]
        stays_in_sight = self._reminders and (len(self.people) == 1 or state.seat == seat)
        if looks and not stays_in_sight:
            self._hand_over(state, seat)
            label = "hide it" if self._reminders else "hide it: I will remember"
            self._dialogue.pause(self._scene(state, seat), f"You see {listed(looks)}.", label)
            if not self._reminders:
                self._display.conceal()

    def _scene(self, state: State, viewer: int | None) -> Scene:
        """All that a person is shown before the game is over comes from here, or from `_show_last_look`."""
        seat = viewer or self.people[0]
        view = view_of(state, seat, state.events, self._seeds.get(seat, 0))
        if viewer is None or not self._reminders:
            view = without_looks(view)
        asked = self._asked_plays(view.events)
        news = self._news(view.events, viewer, asked)
        readers = self.people if viewer is None else [viewer]
        shown = (index for count, index in enumerate(asked) if count not in self._not_shown)
        read_up_to = max((index for index in shown if view.events[index][1] in readers), default=-1)
        return Scene(
            view=view,
            names=self._names,
            viewer=viewer,
            news=news,
            unread=sum(passage.last_event >= read_up_to for passage in news),
            reminders=self._reminders,
            welcome=WELCOME if view.round == 1 else "",
            to_do=to_do(view) if viewer in state.playing and self._reminders and not state.over else "",
        )

    def _news(self, events: Sequence[Event], viewer: int | None, asked: list[int]) -> list[Passage]:
        """Only the last passage can have grown since the last time, so the others are not told anew."""
        settled = self._told.get(viewer, [])[:-1]
        start = settled[-1].last_event + 1 if settled else 0
        fresh = passages(events, self._names, set(range(start, len(events))).difference(asked), start)
        why = {out["seat"]: out["message"] for out in self._table.forfeits if out["reason"] != RESIGN}
        for passage in fresh:
            if (event := events[passage.last_event])[0] == "out" and event[1] in why:
                passage.lines.append(shorten(printable(why[event[1]]), _EXPLANATION_CHARS))
        self._told[viewer] = settled + fresh
        return self._told[viewer]

    def _asked_plays(self, events: Sequence[Event]) -> list[int]:
        """The indexes of the `play` events that somebody chose."""
        plays = (
            play for turn in self._table.turns for play in turn["plays"] if not play[0].startswith(OUT_PREFIX)
        )
        indexes = (index for index, event in enumerate(events) if event[0] == "play")
        return [index for index, play in zip(indexes, plays, strict=True) if len(play) > 1]


class _HostedSeat:
    def __init__(self, host: Host, bot: Seat | None) -> None:
        self._host = host
        self._bot = bot

    def begin(self, state: State, seat: int, bot_seed: int, deal: int) -> None:
        if self._bot:
            self._bot.begin(state, seat, bot_seed, deal)
        else:
            self._host.take_seat(seat, bot_seed)

    def ask(self, state: State) -> Play:
        if self._bot is None:
            return self._host.ask_person(state)
        self._host.before_bot(state)
        return self._bot.ask(state)

    def end(self, state: State) -> list[Remark]:
        return self._bot.end(state) if self._bot else []

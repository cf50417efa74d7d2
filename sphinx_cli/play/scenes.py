"""What each person is shown of a game in progress."""

from collections.abc import Sequence
from typing import Final, NamedTuple

from attrs import evolve

from sphinx_cli.game.actions import RESIGN
from sphinx_cli.game.events import Event
from sphinx_cli.game.pieces import SLOTS
from sphinx_cli.game.view import view_of
from sphinx_cli.narration.events import Passage, listed, passages
from sphinx_cli.narration.scene import Scene, for_onlookers, without_looks
from sphinx_cli.play.live_game import LiveGame, was_chosen
from sphinx_cli.records.game import OUT_PREFIX, Play
from sphinx_cli.text import printable, shorten

_EXPLANATION_CHARS: Final = 200


class Look(NamedTuple):
    """What a person saw under a sphinx."""

    slot: str
    colour: str

    def __str__(self) -> str:
        return f"{self.colour} under {self.slot}"


class Scenes:
    """All that a person is shown before the game is over comes from here."""

    def __init__(self, game: LiveGame) -> None:
        self._game = game
        self._told: dict[int | None, list[Passage]] = {}  # by viewer
        # A game may have been left before its last look was shown.
        events = game.state.events
        choices = (index for index, play in self._plays(events).items() if was_chosen(play))
        is_reminded_of_all = game.run.opening and game.settings.reminders  # the looks behind a code are old
        self._looks_shown_up_to = max(choices, default=len(events) if is_reminded_of_all else 0)

    def for_viewer(self, viewer: int | None) -> Scene:
        """Return the game as one person may see it, or with None as everybody may."""
        game = self._game
        view = view_of(game.state, viewer or game.people[0], game.state.events)
        if viewer is None:
            view = for_onlookers(view)
        elif not game.settings.reminders:
            view = without_looks(view)
        plays = self._plays(view.events)
        news = self._news(view.events, viewer, plays)
        readers = game.people if viewer is None else [viewer]
        own = (
            index for index, play in plays.items() if was_chosen(play) and view.events[index][1] in readers
        )
        read_up_to = max(own, default=-1)
        unread = sum(passage.last_event >= read_up_to for passage in news)
        if game.run.opening and read_up_to < 0:  # of the game behind a code, `log` has the earlier rounds
            unread = min(unread, len(game.names))
        return Scene(
            view=view,
            names=game.names,
            viewer=viewer,
            news=news,
            unread=unread,
            reminders=game.settings.reminders,
        )

    def for_everybody(self) -> Scene:
        """Return the game as it is shown while a bot plays."""
        people = self._game.people
        return self.for_viewer(people[0] if len(people) == 1 else None)

    def final(self) -> Scene:
        """Return the game that is over, with the sphinxes turned up."""
        scene = self.for_everybody()
        revealed = evolve(scene.view, known=self._game.state.sphinxes)
        # The last passage is the result, which the verdict tells.
        return evolve(scene, view=revealed, news=scene.news[:-1], unread=scene.unread - 1)

    def new_looks(self) -> tuple[int, list[Look]]:
        """Return the seat of a person with looks that are not shown yet, and those; or 0 and none."""
        seat, looks = 0, []
        for event in self._game.state.events[self._looks_shown_up_to :]:
            if event[0] == "seen" and event[1] in self._game.people:
                seat = event[1]
                looks.append(Look(event[2], event[3]))
        return seat, looks

    def latest_look(self) -> str:
        """Return a sentence on the looks that are not shown yet, and on swaps that moved them since."""
        seat, looks = self.new_looks()
        if not looks:
            return ""
        slot_of = dict(zip(self._game.state.known[seat - 1], SLOTS, strict=True))
        moved = (look.colour for look in looks if slot_of[look.colour] != look.slot)
        since = (f"A swap moved {colour} to {slot_of[colour]}." for colour in moved)
        return " ".join([f"You saw {listed(looks)}.", *since])

    def mark_looks_shown(self) -> None:
        """Note that the looks so far have been shown. Call it after an undo too, which shortens the game."""
        self._looks_shown_up_to = len(self._game.state.events)

    def forget(self) -> None:
        """Note that turns were taken back, so that what was told of them no longer holds."""
        self._told.clear()
        self.mark_looks_shown()

    def _news(self, events: Sequence[Event], viewer: int | None, plays: dict[int, Play]) -> list[Passage]:
        """Only the last passage can have changed since the last time, so the others are not told anew."""
        settled = self._told.get(viewer, [])[:-1]
        start = settled[-1].last_event + 1 if settled else 0
        forced = {index for index, play in plays.items() if len(play) == 1}
        fresh = passages(events, self._game.names, forced, start)
        why = {out["seat"]: out["message"] for out in self._game.forfeits if out["reason"] != RESIGN}
        for passage in fresh:
            if (event := events[passage.last_event])[0] == "out" and event[1] in why:
                passage.lines.append(shorten(printable(why[event[1]]), _EXPLANATION_CHARS))
        self._told[viewer] = settled + fresh
        return self._told[viewer]

    def _plays(self, events: Sequence[Event]) -> dict[int, Play]:
        """Return the logged plays, by the index of their events."""
        plays = (play for turn in self._game.turns for play in turn["plays"])
        indexes = (index for index, event in enumerate(events) if event[0] == "play")
        return dict(zip(indexes, (play for play in plays if not play[0].startswith(OUT_PREFIX)), strict=True))

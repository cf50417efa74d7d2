"""Flags that change one bot by its name: `--option`, `--bot-tc` and `--bot-movetime`."""

from collections.abc import Callable, Iterable, Sequence

from attrs import evolve, frozen

from sphinx_cli.entrants.resolve import with_settings
from sphinx_cli.errors import InputError
from sphinx_cli.game.time_control import TimeControl
from sphinx_cli.names import find_name, fitting_names
from sphinx_cli.records.run import Entrant
from sphinx_cli.text import printable, shorten
from sphinx_cli.tournament.clocks import parse_movetime, parse_time_control


@frozen(kw_only=True)
class BotFlags:
    """The values of each flag, as they were typed."""

    options: Sequence[str] = ()
    time_controls: Sequence[str] = ()
    movetimes: Sequence[str] = ()

    def applied_to(self, entrants: Sequence[Entrant], absent: Sequence[str] = ()) -> list[Entrant]:
        """Return the entrants with these flags applied. A flag for a bot in `absent` is ignored."""
        bots = {entrant.name: entrant for entrant in entrants}
        names = [*bots, *absent]
        for text in self.options:
            name, key, value = _parse_option(text, names)
            if name in bots:
                bots[name] = with_settings(bots[name], {key: value}, {})
        by_game = _parse_clocks("--bot-tc", "1+0.01", self.time_controls, parse_time_control, names)
        by_question = _parse_clocks("--bot-movetime", "50", self.movetimes, parse_movetime, names)
        for name in by_game.keys() & by_question.keys():
            raise InputError(f"--bot-tc and --bot-movetime each set the clock of {name}. Keep one.")
        clocks = by_game | by_question
        return [evolve(bot, clock=clocks.get(name, bot.clock)) for name, bot in bots.items()]


def _parse_option(text: str, names: Sequence[str]) -> tuple[str, str, str]:
    """Return the parts of NAME.KEY=VALUE. A name may hold dots, so the longest that fits is meant."""
    where = _shown("--option", text)
    ends = [end for end, char in enumerate(text[: text.rfind("=") + 1]) if char == "."]
    if not ends:
        raise InputError(f"{where}: write NAME.KEY=VALUE, such as master.style=racer.")
    fitting = [end for end in ends if fitting_names(text[:end], names)]
    end = max(fitting or [end for end in ends if end < text.find("=")] or ends)
    key, _, value = text[end + 1 :].partition("=")
    return find_name(text[:end], names, where), key, value


def _parse_clocks(
    flag: str, example: str, texts: Iterable[str], parse: Callable[[str], TimeControl], names: Sequence[str]
) -> dict[str, TimeControl]:
    clocks = {}
    for text in texts:
        where = _shown(flag, text)
        name, equals, value = text.rpartition("=")
        if not equals:
            raise InputError(f"{where}: name the bot first, as in {flag} master={example}.")
        try:
            clocks[find_name(name, names, where)] = parse(value)
        except ValueError as problem:
            raise InputError(f"{where}: {problem}") from None
    return clocks


def _shown(flag: str, text: str) -> str:
    return f"{flag} {shorten(printable(text), 100)}"

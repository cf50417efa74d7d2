"""The handshake: the first lines that the referee and a new process exchange."""

from collections.abc import Sequence

from attrs import Factory, define

from sphinx_cli import limits
from sphinx_cli.referee.bot_process import NS_PER_MS, BotProcess
from sphinx_cli.referee.seat import Fault
from sphinx_cli.text import shorten, suggestion
from sphinx_cli.wire.from_bot import decode_line, split_keyword
from sphinx_cli.wire.options import Option, parse_option
from sphinx_cli.wire.to_bot import HELLO


@define
class Greeting:
    """What a bot says of itself before `sphinxok`."""

    name: str = ""
    author: str = ""
    options: dict[str, Option] = Factory(dict)  # by name in lower case
    has_more_options: bool = False  # than the limit

    def why_undeclared(self, name: str, among: Sequence[str], if_none: str) -> str:
        """Return advice on an option that is not in `options`. `among` are the names to suggest."""
        if self.has_more_options:
            return f"Sphinx reads only a bot's first {limits.BOT_OPTIONS} options. Declare this one earlier."
        return suggestion(name, among) if among else if_none


def shake_hands(process: BotProcess, timeout_ms: int) -> Greeting:
    """Greet a new process and return its answer. Raise Fault if `sphinxok` does not come in time."""
    greeting, text, said_uciok = Greeting(), None, False
    process.send(HELLO)
    while True:
        try:
            text = decode_line(process.read_line(timeout_ms * NS_PER_MS, "`sphinxok`"))
        except Fault as fault:
            fault.line = fault.line or (text and shorten(text, 200))
            if said_uciok:
                advice = "It answered `uciok`, as a chess engine does. Answer `sphinx 1` with `sphinxok`."
                raise Fault(fault.reason, advice, "uciok") from None
            if fault.reason == "timeout":
                fault.message += " If it is only slow to start, raise --start-timeout."
            raise
        keyword, rest = split_keyword(text)
        if keyword == "sphinxok":
            return greeting
        # Not a fault yet: a program that speaks both protocols may still send `sphinxok`.
        said_uciok |= keyword == "uciok"
        if keyword == "id":
            key, value = split_keyword(rest)
            if key in ("name", "author"):
                setattr(greeting, key, shorten(value, 200))
        elif keyword == "option" and len(greeting.options) == limits.BOT_OPTIONS:
            greeting.has_more_options = True
        elif keyword == "option" and (option := parse_option(rest)):
            greeting.options[option.name.lower()] = option

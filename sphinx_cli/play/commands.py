"""The commands that can be typed at any question, and the texts behind `help` and `rules`."""

from difflib import get_close_matches
from typing import Final, NamedTuple

from sphinx_cli.play.pages import Page


class Command(NamedTuple):
    """A word that `Dialogue` obeys."""

    name: str
    help: str  # empty if the help does not list it
    aliases: tuple[str, ...] = ()


COMMANDS: Final = (
    Command("undo", "take a choice back, until a look, a guess or the turn's end", ("u",)),
    Command("takeback", "go back to the start of your last turn, with the same dice", ("take back",)),
    Command("hint", "the best few turns, going by what you know"),
    Command("why", "why the best turn beats the selected one, or one like `why +4`", ("w", "why?")),
    Command("odds", "the chance of each colour under each sphinx, and the evidence"),
    Command("routes", "where the dice can take you, and how"),
    Command("tutor", "warn me before a large mistake (on or off)", ("t",)),
    Command("ask", "ask me even the obvious, such as to take a card (on or off)"),
    Command("rules", "the rules, on one page"),
    Command("log", "all that has happened so far", ("history",)),
    Command("board", "the cards, mummy hands and doors, in words", ("map",)),
    Command("code", "this question as one word, to share or to analyse"),
    Command("games", "your other games, and your record by level", ("record", "list")),
    Command("save", "say where the game is kept; it is saved after every choice"),
    Command("quit", "leave; `sphinx play --continue` resumes the game", ("q", "exit")),
    Command("resign", "give the game up"),
    Command("help", "", ("?", "h")),
    Command("review", "", ("rematch",)),
)
_NAMED: Final = {word: command.name for command in COMMANDS for word in (command.name, *command.aliases)}


def command_of(typed: str) -> tuple[str, str] | None:
    """Return the command that a line names and the words that follow it, or None."""
    line = " ".join(typed.lower().split())
    first, _, rest = line.partition(" ")
    if first == "why" or (first == "tutor" and rest in ("on", "off")):
        return first, rest
    return (_NAMED[line], "") if line in _NAMED else None


def nearest_command(typed: str) -> str | None:
    """Return the command of which a line may be a misspelling."""
    names = [command.name for command in COMMANDS]
    return next(iter(get_close_matches(typed.lower().strip(), names, n=1, cutoff=0.7)), None)


_SHORT_FORMS: Final = (
    "  +4, -4          move forward or back with the 4",
    "  +4 -3 +3        a whole turn in one line",
    "  to 45           a whole turn that ends on square 45",
    "  gate            walk to the gate",
    "  g2, red, no     pick a sphinx or a card, or decline",
    "  swap g1 e3      a whole swap",
    "  guess r b g     a whole guess, for g1, g2 and g3",
    "  move:+4         any action of the bot protocol",
)
_COMMAND_LINES: Final = tuple(f"  {command.name:<16}{command.help}" for command in COMMANDS if command.help)

LINE_HELP: Final = Page(
    "Help",
    (
        "Type the number of a choice, then Enter. A mistake costs nothing.",
        "",
        "These work too:",
        *_SHORT_FORMS,
        "",
        "At any prompt:",
        *_COMMAND_LINES,
    ),
)

# The screen puts its keys before this.
SCREEN_HELP: Final = Page(
    "Help",
    (
        "A click on a square or a line selects it, and a second click plays it.",
        "A digit uses that die, forward (-4 is back); in a menu it selects that line.",
        "",
        "Signs:",
        "  [4]  +4  to 45  a die, a move with it, and a square",
        "  -6!             a forced move: the dice leave no other",
        "  +[R]  -[R]      a card that you win, and one that you lose",
        "  Ψ               a mummy hand, or a route with a look under a sphinx",
        "  rob ▲  send ▲   you steal from that pawn; a door carries it off",
        "  ‹1/4›           the first of four routes to this square",
        "  •45             a square where your turn can end",
        "  ○               where your pawn would stand",
        "  g1?  g1B        a guard that you do not know; one known to be blue",
        "  seen ▲          the opponents that have seen this sphinx",
        "",
        "You can also type, then press Enter:",
        *_SHORT_FORMS[1:-1],
        *_COMMAND_LINES,
    ),
)

RULES: Final = Page(
    "The rules",
    (
        "Six sphinxes each hide one of six colours. Three guard the treasure (g1, g2, g3) and three stand "
        "at the edge (e1, e2, e3). To win, walk to the gate, which is g1's square, and lay out the guards' "
        "three colours in order.",
        "",
        "Roll three dice and use each, in any order. A number moves you exactly that far, forward or back; "
        "you may pass a pawn but not stop on one. Snakes make you swap a guard with an edge sphinx, unseen.",
        "",
        "On every square that you pass or land on:",
        "  a card          you may take it; but if you hold that colour, you lose it",
        "  a mummy hand    look under one sphinx, once per turn",
        "  a pawn          steal a colour that you lack, once per turn and opponent",
        "",
        "If a move ends beside a door, the door turns: you go through the wall, and a pawn on the other "
        "side comes out where you were. Doors work both ways.",
        "",
        "Any die that is large enough reaches the gate, if you set out with three cards that you will not "
        "lose on the way. If your guess is wrong, you lose all cards and go back to the start, but you have "
        "seen the three guards. All is public except the colours that a player sees under a sphinx.",
    ),
)

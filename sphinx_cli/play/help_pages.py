"""The welcome, and the texts behind `help` and `rules`."""

from typing import Final

from sphinx_cli.play.pages import Page

WELCOME: Final = (
    "Six sphinxes each hide a colour. Three of them guard the treasure: g1, g2, g3. "
    "To win, learn their colours (pass a mummy hand to look), collect those three cards, "
    "and walk to the gate at g1. Use each die, in any order, forward or back."
)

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
_COMMANDS: Final = (
    "  undo            take a choice back, until a look, a guess or the turn's end",
    "  hint            the best few turns, going by what you know",
    "  routes          where the dice can take you, and how",
    "  tutor           warn me before a large mistake (on or off)",
    "  ask             ask me even the obvious, such as to take a card (on or off)",
    "  rules           the rules, on one page",
    "  log             all that has happened so far",
    "  board           the cards, mummy hands and doors, in words",
    "  games           your other games, and your record by level",
    "  save            say where the game is kept; it is saved after every choice",
    "  quit            leave; `sphinx play --continue` resumes the game",
    "  resign          give the game up",
)

LINE_HELP: Final = Page(
    "Help",
    (
        "Type the number of a choice, then Enter. A mistake costs nothing.",
        "",
        "These work too:",
        *_SHORT_FORMS,
        "",
        "At any prompt:",
        *_COMMANDS,
    ),
)

SCREEN_HELP: Final = Page(
    "Help",
    (
        "  ↑ ↓ or a click  choose where your turn ends; • marks those squares",
        "  ← →             another route to that square, or leave a card lying",
        "  a digit         that die, forward (-4 is back); in a menu, that line",
        "  Enter           play what the board shows; so does a second click",
        "  Tab             a hint: the best turns, each with your chance to win",
        "  Backspace       undo",
        "  Ctrl-T          the tutor, on or off: it warns before a large mistake",
        "",
        "Signs:",
        "  [4]  +4  to 45  a die, a move with it, and a square",
        "  -6!             a forced move: the dice leave no other",
        "  +[R]  -[R]      a card that you win, and one that you lose",
        "  Ψ               a mummy hand, or a route with a look under a sphinx",
        "  rob ▲  send ▲   you steal from that pawn; a door carries it off",
        "  ‹1/4›           the first of four routes to this square",
        "  ○               where your pawn would stand",
        "  g1?  g1B        a guard that you do not know; one known to be blue",
        "  seen ▲          the opponents that have seen this sphinx",
        "",
        "You can also type, then press Enter:",
        *_SHORT_FORMS[1:-1],
        *_COMMANDS,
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

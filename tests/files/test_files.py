"""Tournament, board and bot files, as people save them."""

import re
from itertools import product
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sphinx_cli.errors import InputError
from sphinx_cli.files.board_file import classic_board, read_board
from sphinx_cli.files.bot_file import read_bot_file
from sphinx_cli.game.board import spiral
from sphinx_cli.kit import COLOURS, Game
from sphinx_cli.text import decode_text
from sphinx_cli.tournament.config import read_config
from sphinx_cli.wire.to_bot import board_line
from support import ROOT

SAMPLES = ROOT / "tests/samples/format-1"
READERS = {
    "board.toml": lambda path: (read_board(path), read_board(path).name),
    "bot.toml": read_bot_file,
    "tournament.toml": read_config,
}
BOARD = (ROOT / "sphinx_cli/files/classic.toml").read_text()


def keys_in(change):
    return lambda text: re.sub(r"(?m)^(\[*\w+\]*)( =|$)", lambda key: change(key[1]) + key[2], text).encode()


SAVED_AS = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "UTF-16 with CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 big-endian, no mark": lambda text: text.encode("utf-16-be"),
    "UTF-16 little-endian, no mark": lambda text: text.encode("utf-16-le"),
    "Windows-1252": lambda text: text.encode("cp1252"),
    "no-break spaces": lambda text: text.replace(" = ", "\u00a0=\u00a0").encode(),
    "upper-case keys": keys_in(str.upper),
    "hyphens in keys": keys_in(lambda key: key.replace("_", "-").title()),
    "quoted numbers": lambda text: re.sub(r"(?<=[ \[])(\d+(\.\d+)?)(?=[,\]\n])", r'"\1"', text).encode(),
    "other words": lambda text: (
        text.replace('"snakes"', '"Snakes"').replace("= true\n", '= "Yes"\n').encode()
    ),
}


@pytest.mark.parametrize("name", READERS)
@pytest.mark.parametrize("way", SAVED_AS)
def test_a_file_reads_as_the_clean_one_does(name, way):
    text, path = (SAMPLES / name).read_text(encoding="utf-8"), Path(name)
    path.write_bytes(text.encode())
    clean = READERS[name](path)
    path.write_bytes(SAVED_AS[way](text))
    assert READERS[name](path) == clean


def test_the_sample_files_of_format_1_mean_what_they_did():
    board, bot = read_board(SAMPLES / "board.toml"), read_bot_file(SAMPLES / "bot.toml")
    plan, (first, second) = read_config(SAMPLES / "tournament.toml")
    assert (board.name, board.gate, board.door_to[22], board.card_at[27]) == ("Gizé", 32, 3, "green")
    assert (bot.name, bot.run, bot.build) == ("Zoë", ("./my bot", "--fast"), ("cc", "-o", "my bot", "bot.c"))
    assert (bot.options, bot.env) == ({"Depth": "3", "Bold": "true"}, {"Mood": "café"})
    settings = plan.settings()
    assert (settings.players, settings.games, settings.memory_mb, settings.start_timeout_ms) == (
        3,
        12,
        256,
        2500,
    )
    assert (str(settings.clock), plan.seed, plan.board) == ("5+0.05", "42", str(SAMPLES / "board.toml"))
    assert (first.what, second.name, second.what, second.base) == (
        "greedy",
        "Renée",
        ("node", "bot.js"),
        SAMPLES / "js",
    )


def test_numbers_stay_as_they_were_typed_and_text_may_hold_any_number_of_dots():
    options = f"a = 1.10\nb = 1e3\nc = 0.1234567890123456789\nd = 1_000\ne = '{'a.' * 300}' # {'.' * 300}"
    Path("bot.toml").write_text(f"name = 2.10\nrun = ['a', {'0.50, ' * 300}]\n[options]\n{options}")
    bot = read_bot_file(Path("bot.toml"))
    assert (bot.name, bot.run) == ("2.10", ("a", *["0.50"] * 300))
    assert list(bot.options.values()) == ["1.10", "1e3", "0.1234567890123456789", "1000", "a." * 300]
    Path("t.toml").write_text("games = 1e3\nplayers = 3.0\nstart_timeout = 1.500")
    config = read_config(Path("t.toml"))[0]
    assert (config.games, config.players, config.start_timeout) == (1000, 3, 1.5)


WESTERN_NAMES = ["é", "Søren Ærø", "Hämäläinen", "L’œuf – €5", "ÉLITE", "Bot™", "€", "coding: cp1251 ü"]
OTHER_NAMES = [
    "Příliš žluťoučký",
    "Đặng Thị Ánh",
    "Дмитрий",
    "№5",
    "小明",
    "علی\u200cرضا",
    "👩\u200d💻",
    "हिन्दी",
]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_neither_a_short_file_nor_a_long_one_is_misread(encoding):
    names = WESTERN_NAMES + (OTHER_NAMES if encoding != "cp1252" else [])
    # A file of even length can also be read as UTF-16, and a long one is only sampled.
    options = "[options]\n" + "".join(f"key{number} = 1\n" for number in range(300))
    for name, end in product(names, ["", " ", "#" * 60, options, f"{options} "]):
        Path("bot.toml").write_bytes(f'name = "{name}"\nrun = "./bot"\n{end}'.encode(encoding))
        assert read_bot_file(Path("bot.toml")).name == name


@given(
    st.text("aé™€№ \n\t\x1b\x1a='~{}+-日😀Ã©\u200c\x85"),
    st.sampled_from(["", "# coding: cp1252\n"]),
)
def test_valid_utf_8_is_never_read_as_anything_else(text, start):
    assert decode_text((start + text).encode()) == start + text


def test_a_comment_in_another_code_page_does_no_harm():
    comments = {"šťastný": "cp1250", "日本語、ボット": "shift_jis", "über": "cp437", "Мой бот": "cp1251"}
    for (comment, encoding), end in product(comments.items(), ["", "\n"]):
        Path("bot.toml").write_bytes(f"# {comment}\r\nname = 'a'\r\nrun = './bot'{end}".encode(encoding))
        assert read_bot_file(Path("bot.toml")).run == ("./bot",)


def test_the_classic_board_is_what_its_file_says():
    board = read_board(ROOT / "sphinx_cli/files/classic.toml")
    assert (board, board.name) == (classic_board(), classic_board().name)


def refusal(reader, text):
    Path("my.toml").write_text(text, encoding="utf-8")
    with pytest.raises(InputError) as error:
        reader(Path("my.toml"))
    assert str(error.value).startswith("my.toml")
    return str(error.value)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("[5, 36]", "[5, 37]", "squares 5 and 37 do not face each other across a wall. Square 5 faces 36"),
        ("[5, 36]", "[5, 6]", "do not face each other"),
        ("[5, 36]", "[5]", "[5] is not a door"),
        ("[5, 36]", "5", "doors[1]: 5 is not a list"),
        ("[8, 16", "[3, 16", "square 3 holds both a card (red) and a mummy hand"),
        ("[8, 16", "[77, 16", "square 77 is not between the start and the gate"),
        ("[8, 16", "[0, 16", "square 0 is not between"),
        ("[8, 16", "[8.5, 16", "mummies[1]: 8.5 is not a whole number"),
        ("red = [3, 48]", "", "red has no card"),
        ("red = [3, 48]", "red = []", "red has no card"),
        ("red = [3, 48]", 'red = "34"', "cards.red: '34' is not a list"),
        ("red = [3, 48]", "red = [3]\nRed = [48]", "red is given twice"),
        ("purple =", "purpel =", "Did you mean 'purple'?"),
        ('[1, 2, 3, 4, "snakes", "snakes"]', "[]", "the die has no faces"),
        ('4, "snakes"', '4, "snails"', "special_die[5]: 'snails' is not a face"),
        ("[1, 2, 3, 4,", "[0, 2, 3, 4,", "a face shows 0"),
        ("size = 9", "size = 100000", "Use 4 to 31"),
        ("size = 9", "size = true", "size: true is not a whole number"),
        ("size = 9", "", "the key 'size' is missing"),
        ("size = 9", "size = 9\nSize = 9", "'size' is given twice"),
        ("mummies =", "mumies =", "unknown key 'mumies'. Did you mean 'mummies'?"),
        ('"classic"', "“classic”", "straight quotation marks"),
        ("size = 9", "size 9", "line 7"),
    ],
)
def test_an_impossible_board_is_refused_with_the_reason(old, new, words):
    assert old in BOARD
    assert words in refusal(read_board, BOARD.replace(old, new))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("gmaes = 4", "unknown key 'gmaes'. Did you mean 'games'?"),
        (
            "[[bots]]\ncommand = 'a'\n[[bots]]\ncomand = 'b'",
            "bots[2]: unknown key 'comand'. Did you mean 'command'?",
        ),
        ("[[bots]]\ncommand = 'a'\ngames = 4", "above the first [[bots]]"),
        ("[[bots]]\nname = 'a'", "bots[1]: give it a `command`"),
        ("[bots]\ncommand = 'a'", "[[bots]]"),
        ("[[bots]]\ncommand = 'a'\noptions = 3", "bots[1].options: 3 is not a table"),
        ("# nothing\n", "is empty"),
        ("games = -1", "games: -1 is outside the limits"),
        ("games = 'many'", "games: 'many' is not a whole number"),
        ("sandbox = 'maybe'", "neither true nor false"),
        ("tc = '1+1'\nmovetime = 5", "tc and movetime each set the clock"),
        ("seed = 2026-01-01", "2026-01-01 is not text"),
        ('board = "C:\\boards\\x.toml"', "Write paths with /"),
        ("# " + "x" * 2**20, "larger than the limit of 1 MiB"),
        ("a = " + "[" * 5000 + "]" * 5000, "nested deeper"),
        ("a = " + "[" * 20 + "]" * 20, "nested deeper"),
        ("a." * 400_000 + "a = 1", "nested deeper"),
        ("'a' . " * 100_000 + "a = 1", "nested deeper"),
        ("a = [" + "1," * 500_000 + "]", "more than the limit of 60,000 keys"),
        ("games = " + "9" * 5000, "thousands of digits"),
        ("seed = 0x" + "f" * 5000, "thousands of digits"),
        ("games = 1e999", "games: 1e999 is outside the limits"),
        ("games = 2.000", "games: 2.000 is ambiguous: the dot may separate thousands or decimals"),
        ("games = '1.500'", "Write digits alone, such as 1500"),
        ("games = 2.0000000000000000001", "is not a whole number"),
        ("games = 2,000", "no separator between thousands"),
        ("小明小明", "save it as UTF-8"),
        ("seed = 007", 'write it as text, such as "007"'),
        ('[[bots]]\nfolder = "bots\\tom"', 'line 2: "bots\\tom" has a backslash between double quotes'),
        ('bot_folders = ["a", "x\\new"]', "where \\n is a control character"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_tournament_file_is_refused_with_the_key_or_line(text, words):
    assert words in refusal(read_config, text)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("name = 'a'", "'run' is missing"),
        ("run = ''", "run: the command is empty"),
        ("run = '\"a'", "run: the command"),
        ('run = "python src\\bot.py"', "has a backslash between double quotes"),
        (f"run = '{'a' * 1_000_000}'", "run: the command is longer than the limit of 32,000 characters"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_bot_file_is_refused(text, words):
    assert words in refusal(read_bot_file, text)


@given(st.integers(0, len(BOARD)), st.integers(0, 12), st.text('[]{}=",.\n 019-aé\0', max_size=4))
def test_no_slip_in_a_board_file_gives_anything_but_a_board_or_a_clear_error(place, lost, typed):
    Path("slip.toml").write_text(BOARD[:place] + typed + BOARD[place + lost :], encoding="utf-8")
    try:
        board = read_board("slip.toml")
    except InputError as error:
        assert str(error).startswith("slip.toml")
    else:
        assert {colour for _square, colour in board.cards} == set(COLOURS)


def test_the_fullest_board_fits_the_protocols_longest_line_and_can_be_played():
    squares = range(1, len(spiral(31)) - 4)
    cards = "".join(f"{colour} = [{square}]\n" for square, colour in enumerate(COLOURS[:5], 1))
    Path("huge.toml").write_text(
        f"size = 31\nspecial_die = {[99] * 100}\n[cards]\n{cards}purple = {list(squares[5:])}"
    )
    board = read_board("huge.toml")
    assert len(board_line(board)) < 16 * 1024
    game = Game(board=board, seed=1, rounds=3)
    while not game.over:
        game.apply(game.legal[0])
    assert game.view(1).round == 3
    assert board != classic_board()

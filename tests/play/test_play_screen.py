"""The full screen, driven by Textual's pilot: its layout, its keys and the mouse."""

import asyncio
import re

import pytest
from textual.widgets import Footer

from human_games import actions_of, live_game, new_game, position
from sphinx_cli.analysis import evaluate
from sphinx_cli.files.board_file import Layout, classic_board
from sphinx_cli.game.board import spiral
from sphinx_cli.game.pieces import COLOURS, SLOTS
from sphinx_cli.game.view import view_of
from sphinx_cli.narration.scene import Overlay
from sphinx_cli.opponents.builtin import builtin_choose
from sphinx_cli.play import coach
from sphinx_cli.play.commands import SCREEN_HELP
from sphinx_cli.play.dialogue import Dialogue
from sphinx_cli.play.guide import current_lesson, guided_game
from sphinx_cli.play.replay import LoggedGame
from sphinx_cli.play.review import Review
from sphinx_cli.records.saved_game import SavedGame
from sphinx_cli.ui.screens import base
from sphinx_cli.ui.screens.app import SphinxApp
from sphinx_cli.ui.screens.board_art import BoardDrawing, BoardLayout
from sphinx_cli.ui.screens.board_screen import Lines
from sphinx_cli.ui.screens.game_screen import GameScreen
from sphinx_cli.ui.screens.menu_screen import ChoiceList
from sphinx_cli.ui.screens.menu_screens import ReviewScreen
from sphinx_cli.ui.session import Session

PARTS = ("board", "sphinxes", "news", "heading", "details")


@pytest.fixture(autouse=True)
def quick_fingers(monkeypatch):
    """The pilot presses keys faster than a person means to. The tests in a real terminal keep the guard."""
    monkeypatch.setattr(base, "SLIP_SECONDS", 0)


def drive(request, script, size=(80, 24)):
    """Run `script(pilot, game)` on the screen of a game."""

    async def main():
        with live_game(request) as game:
            dialogue = Dialogue(game, SCREEN_HELP)
            dialogue.start()
            app = SphinxApp(GameScreen(dialogue), Session(True, SavedGame()))
            async with app.run_test(size=size) as pilot:
                await settle(pilot)
                await script(pilot, game)

    asyncio.run(main())


async def settle(pilot):
    await pilot.pause()
    while any(not worker.is_finished for worker in pilot.app.workers):
        await pilot.pause(0.01)
    await pilot.pause()


def text_of(pilot, widget_id):
    widget = pilot.app.screen.query_one(f"#{widget_id}", Lines)
    return [widget.render_line(y).text for y in range(widget.size.height)]


def words_of(pilot, widget_id):
    return " ".join(" ".join(text_of(pilot, widget_id)).split())


def square_layout(size):
    cards = {colour: [square] for square, colour in enumerate(COLOURS, 1)}
    return Layout(size=size, special_die=[1, 99, "snakes"], mummies=[8], cards=cards)


def test_the_drawn_walls_and_doors_are_those_of_the_board():
    board = classic_board()
    drawing = BoardDrawing(position([7, 0], ["", ""], (1, 1, 1)), Overlay(), BoardLayout(3, 1, 9, 9))
    lines = [line.plain for line in drawing.lines()]
    cells = spiral(board.size)
    for one, (row, column) in enumerate(cells):
        assert drawing.square_at(4 * column + 2, 2 * row + 1) == one
        for neighbour, between in [
            ((row, column + 1), lines[2 * row + 1][4 * column + 4]),
            ((row + 1, column), lines[2 * row + 2][4 * column + 2]),
        ]:
            other = cells.index(neighbour) if neighbour in cells else -9
            is_door = (min(one, other), max(one, other)) in board.doors
            assert between in ("↕↔" if is_door else " " if abs(one - other) == 1 else "│─")


def test_a_square_never_cuts_a_colours_name_or_shows_the_gate_as_a_card():
    scene = position([7, 0], ["", ""], (1, 1, 1), known=COLOURS)
    overlay = Overlay(gained=frozenset({3, 14}), reachable=frozenset({77}))
    small, medium = (
        " ".join(line.plain for line in BoardDrawing(scene, overlay, BoardLayout(*scale, 9, 9)).lines())
        for scale in ((3, 1), (6, 2))
    )
    assert "•g1" in small and "+red" in medium and "+[Y]" in medium


@pytest.mark.parametrize(("game", "row"), [(lambda: new_game(tutor=True), None), (guided_game, 0)])
def test_after_a_warning_no_route_is_selected_or_else_the_guides(game, row, monkeypatch):
    monkeypatch.setattr(coach, "tutor_warning", lambda *_: "Careful!")

    async def script(pilot, game):
        await pilot.press("down", "enter")
        assert pilot.app.screen.selection.item.label.plain == "choose again"
        await pilot.press("enter")
        assert pilot.app.screen.selection.row == row and actions_of(game.turns) == [[]]
        if row is None:
            await pilot.press("enter", "down", "down", "enter")
            assert text_of(pilot, "heading")[0].startswith("Careful!") and actions_of(game.turns) == [[]]

    drive(game(), script)


@pytest.mark.heavy
def test_a_hint_that_a_look_interrupts_goes_on_with_the_best_turn():
    async def script(pilot, game):
        await pilot.press(*"+5 +4 g1 swap g2 e1", "enter")
        await settle(pilot)
        await pilot.press("tab")
        rows = pilot.app.screen.selection.rows
        row = next(row for row, (item,) in enumerate(rows) if item.target.actions[-1].startswith("peek"))
        await pilot.press(*["down"] * row, "enter")
        chances = evaluate(view_of(game.state, 1, game.state.events))
        assert game.state.round == 2 and len(set(chances.values())) > 1
        assert chances[pilot.app.screen.selection.item.target.actions[0]] == max(chances.values())

    drive(new_game(), script)


def test_why_is_about_the_selected_route_and_the_odds_open_on_a_page():
    async def script(pilot, game):
        await pilot.press(*"why", "enter")
        assert re.search(r"Best is \+5 \+4 look g1, .* It beats your choice", words_of(pilot, "details"))
        await pilot.press(*"odds", "enter")
        assert pilot.app.screen.page.title == "The odds"
        await pilot.press("enter")
        assert actions_of(game.turns) == [[]] and game.settings.help == ["why", "odds"]

    drive(new_game(), script)


def test_the_help_page_lists_the_keys_of_the_footer():
    async def script(pilot, game):
        footer = [key.key_display for key in pilot.app.screen.query_one(Footer).children]
        await pilot.press("?")
        listed = [line.split()[0] for line in pilot.app.screen.page.paragraphs if line.strip()]
        assert len(footer) > 5 and set(footer) - {"?"} <= set(listed)

    drive(new_game(), script)


def test_the_review_of_two_people_shows_the_graph_of_whoever_made_the_selected_mistake():
    with live_game(new_game(people=["Ann", "Bob"], rounds=4)) as game:
        game.advance()
        while not game.record:
            view = view_of(game.state, game.state.seat, game.state.events)
            game.play(builtin_choose("greedy")(view) if view.seat == 1 else view.legal[-1], 5)
    logged = LoggedGame(game.run, game.record)
    review = Review(logged, SavedGame())
    row = [decision.seat for decision in review.worst_decisions()].index(2)

    async def main():
        async with SphinxApp(ReviewScreen(review)).run_test(size=(80, 30)) as pilot:
            await pilot.pause()
            assert " ".join(logged.accounts(None)) in words_of(pilot, "middle")
            # The graph fills its box.
            assert max(len(row.rstrip()) for row in text_of(pilot, "middle")[:4]) > 35
            assert pilot.app.screen.query_one(ChoiceList).size.height == len(review.entries()) - 1
            await pilot.press(str(row + 1))
            assert "Bob's chance" in pilot.app.screen.query_one("#middle").border_title

    asyncio.run(main())


def test_the_mouse_selects_a_square_or_a_line_and_a_second_click_plays():
    async def script(pilot, game):
        await pilot.click(ChoiceList, offset=(5, 2))
        assert text_of(pilot, "board")[3].endswith(" ○ │")
        assert "Forced: +5 to 9" in " ".join(text_of(pilot, "details"))
        for expected in ([], ["move:+5", "take:red", "move:-4", "take:yellow"]):
            await pilot.click("#board", offset=(6, 3))
            assert actions_of(game.turns) == [expected]
        await pilot.click(
            next(key for key in pilot.app.screen.query_one(Footer).children if key.description == "undo")
        )
        assert actions_of(game.turns) == [["move:+5", "take:red"]]

    drive(new_game(), script)


def test_arrows_choose_which_cards_to_leave_and_the_board_shows_it():
    async def script(pilot, game):
        assert "+R" in text_of(pilot, "board")[1] and "+Y" in text_of(pilot, "board")[3]
        await pilot.press("left")
        assert not re.search(r"\+[A-Z]", "".join(text_of(pilot, "board")))
        await pilot.press("enter")
        assert actions_of(game.turns) == [["move:+5", "skip", "move:-4", "skip"]]

    drive(new_game(), script)


def test_a_typed_square_narrows_the_list_to_its_routes():
    async def script(pilot, game):
        await pilot.press(*"to 32")
        assert pilot.app.screen.query_one(ChoiceList).option_count == 1
        await pilot.press("left", "enter")
        assert actions_of(game.turns) == [["move:+5", "skip", "move:-4", "skip"]]

    drive(new_game(), script)


@pytest.mark.heavy
def test_without_reminders_a_colour_is_on_the_screen_only_at_the_moment_of_the_look():
    async def script(pilot, game):
        await pilot.press(*"54", "enter", "enter")
        assert "You see blue under g1." in text_of(pilot, "heading")[0]
        for key in ("enter", "tab"):
            await pilot.press(key)
            shown = " ".join(line for part in PARTS for line in text_of(pilot, part))
            assert "blue" not in shown and "g1B" not in shown

    drive(new_game(reminders=False), script)


@pytest.mark.heavy
def test_a_whole_game_of_four_by_enter_alone_shows_only_seen_colours_and_ends_in_the_review():
    def sphinxes(pilot):
        cells = dict(re.findall(r"([ge][123]) (\S+)", " ".join(text_of(pilot, "sphinxes"))))
        return tuple(None if cells[slot] == "?" else cells[slot] for slot in SLOTS)

    async def script(pilot, game):
        while not game.record:
            assert sphinxes(pilot) == game.state.known[2]
            await pilot.press("enter")
            await settle(pilot)
        assert any(game.state.known[2]) and sphinxes(pilot) == game.state.sphinxes
        assert "A draw" in text_of(pilot, "summary")[0] and "100% │" in text_of(pilot, "middle")[0]
        assert "You went from" in words_of(pilot, "middle")
        await pilot.press("enter")
        assert pilot.app.is_running and "Choose a line first" in text_of(pilot, "details")[0]

    drive(new_game(bots=["greedy"] * 3, seats=[3], rounds=3), script)


def test_the_review_hides_the_better_turn_until_it_is_asked_for_and_tries_again():
    with live_game(guided_game()) as game:
        game.advance()
        while "enter:5" not in game.state.legal:
            game.answer(game.ask_bot() if game.waits_for_bot else (current_lesson(game).actions[0], 5, None))
        for action in ("move:-5", "resign"):  # instead of a certain win
            game.play(action, 5)
            while game.waits_for_bot:
                game.answer(game.ask_bot())
            if game.record:
                break
    review = Review(LoggedGame(game.run, game.record | {"help": []}), SavedGame())

    async def main():
        async with SphinxApp(ReviewScreen(review)).run_test() as pilot:
            await pilot.pause()
            assert "??" in words_of(pilot, "middle")  # the graph marks the blunder
            await pilot.press("j")
            assert "○" in text_of(pilot, "board")[9] and "Better" not in words_of(pilot, "summary")
            await pilot.press("right")
            assert "○" in text_of(pilot, "board")[11] and "It wins at once." in words_of(pilot, "summary")
            await pilot.press("enter")
        return pilot.app.return_value

    again = asyncio.run(main()).saved
    assert again.help == ["practice"] and actions_of(again.turns)[-1][-1] == "move:-3"


@pytest.mark.heavy
@pytest.mark.parametrize(("board_size", "rounds"), [(4, 1), (9, 2), (31, 1)])
def test_any_board_fits_any_terminal_with_the_choices_and_the_news_in_sight(board_size, rounds):
    async def script(pilot, game):
        while game.state.round < rounds:
            await pilot.press("enter")
            await settle(pilot)
        for size in [(72, 18), (200, 60), (20, 5), (80, 24)]:
            await pilot.resize_terminal(*size)
            await pilot.pause()
            screen = pilot.app.screen
            if size == (20, 5):
                continue
            for part in ("#board", "Footer", "#players", "ChoiceList", "#details", "#prompt"):
                region = screen.query_one(part).region
                assert screen.region.contains_region(region), (size, part)
            assert screen.query_one(ChoiceList).size.height > 0
            assert set("◆◇") & set("".join(text_of(pilot, "board")))
            if board_size == 9 and size != (72, 18):
                assert {line[0] for line in text_of(pilot, "news")} >= set("●▲■")

    layout = None if board_size == 9 else square_layout(board_size)
    drive(new_game("8", ["[red]界界"], ["greedy"] * 3, [4], layout=layout), script)

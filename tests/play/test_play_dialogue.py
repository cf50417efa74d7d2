"""The talk of a game, which both displays share: plans, undo, help, secrecy, and what follows a game."""

from random import Random

import pytest
from attrs import evolve

from human_games import actions_of, new_game, person_in
from sphinx_cli.analysis import evaluate
from sphinx_cli.game.actions import SKIP
from sphinx_cli.game.deal import Deal
from sphinx_cli.game.pieces import COLOURS
from sphinx_cli.narration.routes import Route
from sphinx_cli.opponents.builtin import builtin_choose
from sphinx_cli.play.coach import hint_lines
from sphinx_cli.play.guide import guided_game
from sphinx_cli.play.lobby import games_page, lobby_entries
from sphinx_cli.play.new_games import ResumeGame
from sphinx_cli.play.progress import Progress
from sphinx_cli.play.review import Review
from sphinx_cli.records.saved_game import SavedGame, read_saved
from sphinx_cli.ui.screens import picker

SHARED_SEED = "fd5c146b3b4271a35259f1d225fe0469"


def test_a_whole_turn_in_one_line_equals_its_parts():
    turns = []
    for lines in (["+5", "+4", "g1", "swap g2 e1"], ["+5 +4 look g1 swap g2 e1"], ["+5 +4 swap g2 e1", "g1"]):
        with person_in(new_game()) as person:
            person.type(*lines)
            turns.append(actions_of(person.game.turns)[0])
    assert turns == [["move:+5", "take:red", "move:+4", "peek:g1", "swap:g2:e1"]] * 3


def test_routes_lists_where_the_dice_lead_and_each_line_or_its_square_can_be_typed():
    with person_in(new_game()) as person:
        _, *lines = person.type("routes").page.paragraphs
        assert lines[0] == "  +5 -4: to 32, gain red and yellow"
        assert "cannot end the turn on 33" in person.type("to 33").message
        for line in (lines[0].partition(":")[0], "to 32", "Go to 32"):
            person.type(line)
            assert person.turn == ["move:+5", "take:red", "move:-4", "take:yellow"]
            assert "no die to move with" in person.type("routes").page.paragraphs[0]
            person.type("undo", "undo")


def test_a_look_is_recalled_with_the_swap_that_has_moved_it_since():
    def swap_g1(view):
        return "swap:g1:e3" if "swap:g1:e3" in view.legal else view.legal[0]

    with person_in(new_game(), swap_g1) as person:
        person.type("swap g2 e1 +5 +4 g1")
        assert person.question.seen == "You saw blue under g1. A swap moved blue to e3."


def test_a_line_with_a_mistake_plays_nothing():
    with person_in(new_game()) as person:
        assert "From square 36: You have no 3" in person.type("+5 +3").message
        assert person.turn == []


@pytest.mark.parametrize("seed", "abc")
def test_a_picked_route_ends_where_and_with_the_cards_that_it_showed(seed):
    rng, routes = Random(seed), 0
    with person_in(new_game(seed, bots=["greedy"] * 3, rounds=6)) as person:
        while question := person.question:
            item = rng.choice(rng.choice(picker.selection_for(question).rows))
            route = item.target
            is_certain = (
                isinstance(route, Route) and not route.enters and not any(a.is_open for a in route.answers)
            )
            if is_certain:
                person.dialogue.follow(route)
                state = person.game.state
                assert (state.at, state.hands) == (route.state.at, route.state.hands)
                routes += 1
                person.wait()
            else:
                person.pick(item)
        assert routes and person.verified()


def test_a_route_stops_after_a_look_with_its_rest_selected():
    with person_in(new_game()) as person:
        person.type("+5 +4 g1 swap g2 e1")
        (route,) = (
            row[0] for row in picker.selection_for(person.question).rows if row[0].target.square == 41
        )
        person.pick(route)
        person.type("g2")
        assert person.turn == ["move:+2", "move:+5", "take:yellow", "peek:g2"]
        assert person.question.seen == "You saw orange under g2."
        assert picker.selection_for(person.question).item.target.actions == ("move:-4", "take:blue")


def test_undo_goes_back_choice_by_choice_until_a_look():
    with person_in(new_game()) as person:
        start = person.question.scene
        assert "nothing to undo" in person.type("undo").message
        person.type("swap g1 e1", "+5", "+4")
        assert person.type("undo").message == "Undone: forward 4."
        assert person.turn == ["swap:g1:e1", "move:+5", "take:red"]
        person.type("undo", "u")
        assert person.turn == [] and person.question.scene == start
        person.type("+5 +4 g1")
        assert person.type("undo").message.startswith("A look cannot be undone. Type takeback")
        person.type("swap g2 e1")
        assert "nothing to undo" in person.type("undo").message
        person.type("resign", "yes")
        assert "help" not in person.verified().record


def test_a_game_full_of_undoing_leaves_a_valid_log_and_no_colour_that_was_not_looked_at():
    rng, undone = Random(1), 0
    with person_in(new_game("undo", rounds=8)) as person:
        while question := person.question:
            looks = [event for event in person.game.state.events if event[0] == "seen"]
            if rng.random() < 0.4:
                undone += person.type("undo").message.startswith("Undone")
                assert [event for event in person.game.state.events if event[0] == "seen"] == looks
            else:
                person.type(rng.choice(question.scene.view.legal))
        assert undone > 3 and person.verified()


def test_a_hint_gives_turns_that_can_be_typed_and_marks_the_game():
    with person_in(new_game()) as person:
        person.type("+5 +4 g1 swap g2 e1")
        question, advice = person.question, person.type("hint").advice
        chances = [turn.chance for turn in advice]
        assert len(advice) == 3 and chances == sorted(chances, reverse=True)
        assert chances[0] == pytest.approx(max(evaluate(question.scene.view).values()), abs=0.02)
        ends = [turn.route.walked_out() for turn in advice]
        assert len({(end.square, end.state.dice) for end in ends}) == 3
        best = hint_lines(advice, question.scene, question.menu)[1]
        person.type(best.partition(" with ")[2].partition(":")[0])
        played = actions_of(person.game.turns)[2]
        assert played[: len(advice[0].route.actions)] == list(advice[0].route.actions)
        person.type("resign", "yes")
        assert person.verified().record["help"] == ["hint"]


def test_the_tutor_warns_of_a_large_mistake_only_and_can_be_overruled():
    with person_in(guided_game()) as person:
        while "enter:5" not in (view := person.question.scene.view).legal:
            person.type(person.question.lesson.actions[0])
        turns, before = read_saved(person.game.folder).turns, person.turn
    about_to_win = evolve(guided_game(), saved=SavedGame(turns=turns))
    assert view.square == 75
    with person_in(about_to_win) as person:
        assert "is on" in person.type("tutor").message
        person.type("-5")
        assert "Tutor: that is a blunder" in person.question.menu.question and person.turn == before
        person.type("1")
        assert person.question.kind == "dice" and person.turn == before
        person.type("gate")
        assert person.game.state.winner == 1 and person.verified().record["help"] == ["tutor"]
    for lines in (["tutor on", "-5", "2"], ["tutor on", "tutor off", "-5"]):
        with person_in(about_to_win) as person:
            person.type(*lines)
            assert actions_of(person.game.turns)[len(turns) - 1] == [*before, "move:-5"]


@pytest.mark.parametrize("display", ["lines", "screen"])
def test_the_guide_leads_to_a_win_through_every_rule(display):
    lessons = set()
    with person_in(guided_game()) as person:
        while question := person.question:
            lessons.add(question.lesson.text)
            if display == "lines":
                person.type(question.lesson.as_typed(question.scene.view))
            else:
                person.pick(picker.selection_for(question).item)
        game = person.verified()
    own = [step for step in game.steps if step.seat == 1]
    assert game.record["result"] == {"winner": 1, "rounds": 5, "points": [1, 0]}
    assert len(lessons) == 13 and game.record["help"] == ["guide"]
    assert {step.action.partition(":")[0] for step in own} >= {
        "take",
        "skip",
        "peek",
        "swap",
        "steal",
        "guess",
    }


def test_the_guide_objects_once_and_then_lets_go():
    with person_in(guided_game()) as person:
        person.type("+6")
        assert "the guide goes on with +2 +2 +6" in person.question.menu.question
        person.type("2")
        assert person.turn[0] == "move:+6" and not person.question.lesson
        person.type("undo")
        assert person.question.lesson


def test_a_look_on_the_last_die_is_shown_before_the_hand_over_even_after_a_resume():
    request = new_game(SHARED_SEED, ["Ann", "Bob"], ["greedy"])
    with person_in(request) as person:
        person.type("", "+5", "+4", "g1", "swap g2 e1", "", "+1", "+3", "g2")
        assert (person.question.scene.viewer, person.question.menu.question) == (2, "You see red under g2.")
        saved = read_saved(person.game.folder)
        person.type("")
        assert "Pass the keyboard to Ann" in person.question.menu.question
        assert person.question.hides and not any(person.question.scene.known)
        assert 1 in person.question.scene.seen_by("g1") and 2 in person.question.scene.seen_by("g2")
    with person_in(evolve(request, saved=saved)) as person:
        assert "Pass the keyboard to Bob" in person.question.menu.question
        person.type("")
        assert person.question.menu.question == "You see red under g2."


def test_without_reminders_a_colour_shows_only_at_the_moment_of_the_look():
    with person_in(new_game(reminders=False)) as person:
        person.type("+5 +4 g1")
        assert person.question.menu.question == "You see blue under g1."
        person.type("")
        question, advice = person.question, person.type("hint").advice
        shown = [*person.type("log").page.paragraphs, *hint_lines(advice, question.scene, question.menu)]
        assert question.hides and "blue" not in repr(
            [shown, question.menu, question.seen, question.scene.known]
        )


@pytest.mark.heavy
@pytest.mark.parametrize(("seed", "reminders"), [("a", True), ("b", False)])
def test_colours_that_a_person_has_not_seen_change_nothing_that_is_shown(seed, reminders, monkeypatch):
    def wander(view):
        """Play without regard to what was seen."""
        return view.rng().choice([action for action in view.legal if action != SKIP])

    def shown_with(sphinxes):
        monkeypatch.setattr(Deal, "sphinxes", lambda _deal: sphinxes)
        shown = []
        with person_in(new_game(seed, rounds=4, reminders=reminders), wander) as person:
            while question := person.question:
                advice = person.type("hint").advice
                rows = picker.selection_for(question).rows
                shown += [question.scene, question.menu, question.seen]
                shown += [(item.label.plain, item.details, item.overlay) for row in rows for item in row]
                shown += hint_lines(advice, question.scene, question.menu) if advice else []
                person.type("1")
            return shown, person.game.state.known

    shown, (known, opponent_knows) = shown_with(COLOURS)
    unseen = [colour for colour in COLOURS if colour not in known]
    assert any(known) and set(opponent_knows) & set(unseen) and len(unseen) > 1
    exchanged = dict(zip(unseen, unseen[1:] + unseen[:1], strict=True))
    assert shown_with(tuple(exchanged.get(colour, colour) for colour in COLOURS))[0] == shown
    assert shown_with(COLOURS[1:] + COLOURS[:1])[0] != shown


def test_the_review_offers_the_worst_decisions_again_and_a_rematch():
    with person_in(new_game("review", level=2), builtin_choose("planner")) as person:
        while person.question:
            person.type("1")
        game = person.verified()
    review = Review(game, SavedGame())
    entries = review.entries()
    worst = review.worst_decisions()
    rematch, replay, *_ = entries[len(worst) :]
    assert 0 < len(worst) <= 3 and (rematch.label, replay.label) == ("Rematch", "Step through the game")
    assert worst[0].loss >= game.analysis.worst(1)[0].loss - 0.01
    assert review.standing() == ["Level 2: 1 lost."]
    for decision, entry in zip(worst, entries, strict=False):
        assert f"round {decision.round}, {decision.mark}" in entry.label
        with person_in(entry.leads_to) as again:
            state, then = again.game.state, game.steps[decision.step - 1].state
            assert again.game.folder != person.game.folder
            assert (state.at, state.hands, state.dice, state.legal) == (
                then.at,
                then.hands,
                then.dice,
                then.legal,
            )
            assert lobby_entries(SavedGame())[0][0].label.endswith(f"round {decision.round} (practice)")
            assert again.dialogue.title(again.question.scene).startswith("Practice: round")
            again.type("resign", "yes")
            assert again.verified().record["help"] == ["practice"]
    rematch = rematch.leads_to.run
    assert rematch.names == ("level-2", "you") and rematch.seed != game.run.seed and rematch.id != game.run.id
    assert Progress().record_at(2) == "Level 2: 1 lost"


def test_the_list_begins_with_the_guide_and_later_with_the_unfinished_game():
    def labels():
        return [row[0].label for row in lobby_entries(SavedGame())]

    assert labels()[:2] == ["Guided game: learn the rules", "New game: level 1 (suggested)"]
    tables = [entry.leads_to.run.names for entry in lobby_entries(SavedGame())[2]]
    assert [len(names) for names in tables] == [3, 4, 2, 3, 4]
    assert tables[0] == ("you", "level-1a", "level-1b") and tables[2] == ("Player 1", "Player 2")
    with person_in(new_game(level=5)) as over, person_in(new_game(people=["Ann", "Bob"])) as unfinished:
        over.type("hint", "resign", "yes")
    assert labels() == [
        "Continue Ann and Bob, round 1",
        "New game: level 5 (suggested)",
        "New game: 3 players",
        "Drills",
        "Guided game: learn the rules",
        "Review: lost to level-5 (with help)",
        "Quit",
    ]
    assert lobby_entries(SavedGame())[0][0].leads_to == ResumeGame(unfinished.game.folder)
    assert "  Level 5: with help 1 lost" in games_page().paragraphs

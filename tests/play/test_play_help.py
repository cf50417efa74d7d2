"""`why`, `odds`, `takeback` and a second try, in the dialogue that both displays share."""

import re
from random import Random

import pytest
from attrs import evolve

from human_games import actions_of, new_game, person_in, position
from sphinx_cli.analysis import evaluate
from sphinx_cli.game.pieces import COLOURS
from sphinx_cli.play import coach
from sphinx_cli.records.saved_game import read_saved
from sphinx_cli.ui.screens.panels import news_lines

FIRST_TURN = "+5 +4 g1 swap g2 e1"  # with the default seed, which has blue under g1


def test_why_gives_the_judges_chances_for_the_best_turn_and_the_named_one():
    with person_in(new_game()) as person:
        person.type(FIRST_TURN)
        chances = evaluate(person.question.scene.view)
        worst, best = min(chances, key=chances.get), max(chances, key=chances.get)
        reply = person.type(f"why {worst}").message
        assert f"with {chances[best]:.1%} to win. It beats your choice ({chances[worst]:.1%})." in reply
        assert re.search(r"\d(%| more turns) instead of \d", reply)
        assert person.type(f"why {best}").message.startswith("Yes. Best is ")
        assert "no 6" in person.type("why +6").message
        assert person.turn == [] and person.game.settings.help == ["why"]


def test_swaps_with_edge_sphinxes_that_nobody_has_seen_are_one_hint():
    with person_in(new_game()) as person:
        person.type("+5 +4 g1")
        swaps = [turn.route.actions[0] for turn in person.type("hint").advice]
    assert sorted(swap.split(":")[1] == "g1" for swap in swaps) == [False, True]


@pytest.mark.parametrize(("reminders", "shown"), [(True, "100%"), (False, "17%")])
def test_the_odds_use_what_the_person_is_reminded_of(reminders, shown):
    with person_in(new_game(reminders=reminders)) as person:
        person.type("+5 +4 g1", *[""] * (not reminders))
        heading, g1, *_ = person.type("odds").page.paragraphs
        assert dict(zip(heading.split(), g1.split()[1:], strict=True))["blue"] == shown
        assert person.game.settings.help == ["odds"]


def test_takeback_returns_turn_by_turn_with_the_same_dice():
    with person_in(new_game()) as person:
        first = person.question.scene
        person.type(FIRST_TURN)
        second = person.question.scene
        person.type("+2", "takeback")
        assert person.question.scene.view == second.view
        assert person.type("takeback").message == "Taken back: round 1 again, with the same dice."
        assert person.question.scene == first and actions_of(read_saved(person.game.folder).turns) == [[]]
        assert person.type("takeback").message == "There is no turn to take back yet."
        person.type(FIRST_TURN)
        assert person.question.scene == second


def test_a_game_full_of_takebacks_leaves_a_valid_log():
    rng, taken = Random(1), 0
    with person_in(new_game("back", bots=["greedy"] * 2, seats=[2], rounds=6)) as person:
        while question := person.question:
            if taken < 8 and rng.random() < 0.15:
                taken += person.type("takeback").message.startswith("Taken back")
            else:
                person.type(rng.choice(question.scene.view.legal))
        assert taken > 3 and person.verified().record["help"] == ["takeback"]


@pytest.mark.parametrize("answers", [["no"], ["yes", "no"], ["yes", "yes"]])
def test_between_people_a_takeback_needs_everybodys_consent_and_shows_no_colour(answers):
    with person_in(new_game(people=["Ann", "Bob", "Cy"])) as person:
        person.type("", FIRST_TURN, "", "takeback")
        for name, answer in zip(("Bob", "Cy"), answers, strict=False):
            assert person.question.menu.question == f"{name}, do you agree to take back Ann's last turn?"
            assert person.question.hides and not any(person.question.scene.known)
            person.type(answer)
        is_agreed = "no" not in answers
        assert f"Pass the keyboard to {'Ann' if is_agreed else 'Bob'}" in person.question.menu.question
        assert (person.game.settings.help, len(person.game.turns)) == (
            (["takeback"], 1) if is_agreed else ([], 2)
        )


def test_the_tutor_warns_again_of_an_answer_that_was_withdrawn(monkeypatch):
    monkeypatch.setattr(coach, "tutor_warning", lambda *_: "Careful!")
    with person_in(new_game(tutor=True)) as person:
        for _ in range(2):
            person.type("+5")
            assert person.question.kind == "confirmation" and person.turn == []
            person.type("again")
        person.type("+5")
        assert person.turn[0] == "move:+5"


@pytest.mark.parametrize(("attempt", "verdict"), [("+5 +4 g1", "Right!"), ("+5 -4 swap g1 e1", "Not quite")])
def test_a_second_try_tells_the_answer_only_after_the_attempt(attempt, verdict):
    with person_in(new_game()) as person:
        begun = read_saved(person.game.folder)
    with person_in(evolve(new_game(), saved=begun, is_second_try=True)) as person:
        start = person.question
        assert start.task and not start.route and not start.advice
        person.type(attempt)
        assert person.question.menu.question.startswith(verdict)
        assert person.question.route.actions[-2:] == ("move:+4", "peek:g1")
        person.type("2")
        assert person.question.scene.view == start.scene.view


def test_the_short_log_has_the_dice_and_tells_effects_in_their_order():
    turn = ("move:+5", "take:red", "move:+4", "peek:g1", "swap:g2:e1")
    scene = position([0, 0], ["", ""], (5, 4, "snakes"), *turn)
    (line,) = news_lines(scene, 200, 1, may_be_long=False)
    assert line.plain == f"● you [5][4][snakes]: +[R], saw g1 {COLOURS[0]}, door to 11, swapped g2↔e1"

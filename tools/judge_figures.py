"""Measures the figures of docs/analysis.md, and makes the shipped suite. All games are seeded."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import count, islice
from pathlib import Path
from statistics import mean, median, stdev

import click
from attrs import evolve

from sphinx_cli.analysis.account import Course
from sphinx_cli.analysis.evaluation import action_lines, belief, evaluate
from sphinx_cli.analysis.game_analysis import judge_decision
from sphinx_cli.analysis.model import MARK_THRESHOLDS, Line, mark_of
from sphinx_cli.analysis.questions import questions, steps_behind
from sphinx_cli.analysis.rollouts import roll_out_lines
from sphinx_cli.analysis.suite import SuiteEntry, add_to_suite, entry_for
from sphinx_cli.analysis.worst import check_decision
from sphinx_cli.game.pieces import ARRANGEMENTS, GUARDS, SLOTS
from sphinx_cli.game.view import View, state_of, view_of
from sphinx_cli.kit import Game
from sphinx_cli.opponents.builtin import builtin_choose
from sphinx_cli.records.replay import Step

THEMES = ("doors", "looks", "steals", "swaps", "gambles")
CLEAR_LEAD = 0.08  # of the right answers to a question of the suite, by the judge
Bot = Callable[[View], str]


def master(**options: int | str) -> Bot:
    """Return `master` with these options."""
    return lambda view: builtin_choose("master")(evolve(view, options=options))


def slipping(view: View) -> str:
    """Plays as `planner`, but at random in one choice of ten."""
    rng = view.rng()
    return rng.choice(view.legal) if rng.random() < 0.1 else builtin_choose("planner")(view)


UNLIKE_BOTS = [
    builtin_choose("greedy"),
    builtin_choose("planner"),
    slipping,
    master(style="racer"),
    master(level=3),
    master(level=6),
]


def played(bots: Sequence[Bot], seed: str) -> list[Step]:
    """Return the steps of a game between these bots."""
    game = Game(len(bots), seed=seed)
    while not game.over:
        game.apply(bots[game.turn - 1](game.view()))
    return steps_behind(game.view(game.winner or 1), game.sphinxes)


def mixed_games(seed: str, bots: Sequence[Bot] = UNLIKE_BOTS) -> Iterator[list[Step]]:
    """Yield games of two seats without end, through all pairs of bots."""
    for number in count():
        first = number % len(bots)
        yield played([bots[first], bots[(first + 1 + number // len(bots)) % len(bots)]], f"{seed} {number}")


@click.group(help=__doc__)
def figures() -> None:
    """The commands below."""


@figures.command()
@click.argument("games", type=int)
def values(games: int) -> None:
    """How many actions lie more than 2 points outside the range of their values one step later."""
    tried, outside, largest = Counter[bool](), Counter[bool](), 0.0
    for steps in islice(mixed_games("values"), games):
        for question in questions(steps):
            view = question.view
            for action, value in evaluate(view).items():
                is_look = action.startswith("peek")
                if (is_look or action == question.answer.action) and (later := next_values(view, action)):
                    gap = max(min(later) - value, value - max(later), 0)
                    tried[is_look] += 1
                    outside[is_look] += gap > 0.02
                    largest = max(largest, gap)
    print(
        f"Outside: {outside[True]} of {tried[True]} looks, {outside[False]} of {tried[False]} other actions."
    )
    print(f"The largest gap is {100 * largest:.2f} points.")


def next_values(view: View, action: str) -> list[float]:
    """Return the best value at the seat's next question in this turn, for each colour that it may see."""
    if action.startswith("guess"):
        return []
    slot = SLOTS.index(action[-2:]) if action.startswith("peek") else None
    possible = (sphinxes for sphinxes, chance in zip(ARRANGEMENTS, belief(view), strict=True) if chance)
    found = []
    for sphinxes in {None if slot is None else way[slot]: way for way in possible}.values():
        state = state_of(view, sphinxes)
        state.apply(action)
        while len(state.legal) == 1:
            state.apply(*state.legal)
        if not state.legal:
            return []
        found.append(max(evaluate(view_of(state, view.seat, [*view.events, *state.events])).values()))
    return found


@figures.command()
@click.argument("decisions", type=int)
@click.argument("games", type=int)
def marks(decisions: int, games: int) -> None:
    """Roll out the first mistakes and blunders of unlike bots, GAMES times each."""
    judged = ((asked, judge_decision(asked)) for steps in mixed_games("marks") for asked in questions(steps))
    marked = (pair for pair in judged if pair[1].loss >= MARK_THRESHOLDS["mistake"])
    said, scored, verdicts = [], [], Counter[str]()
    for number, (question, decision) in enumerate(islice(marked, decisions)):
        check = check_decision(question.view, decision, games, str(number), concurrency=1)
        said.append(decision.loss)
        scored.append(check.best.value - check.played.value)
        verdicts["scored less"] += scored[-1] > 0
        verdicts["beyond the margin"] += check.is_confirmed
        verdicts["contradicted"] += check.best.is_clearly_behind
        if scored[-1] <= 0:
            losses = f"judge {said[-1]:.3f}, rollout {scored[-1]:.3f} +/-{check.best.behind_margin:.3f}"
            print(question.view.code(), decision.action, "for", decision.best.actions[0], losses, flush=True)
    print(f"Of {decisions}: {dict(verdicts)}")
    print(f"Mean loss: {mean(said):.3f} by the judge, {with_margin(scored)} by the rollouts.")


@figures.command()
@click.argument("games", type=int)
@click.option("--mixed", is_flag=True, help="Unlike bots, in place of master against itself.")
def remainder(games: int, mixed: bool) -> None:
    """The median remainder of seat 1's account, and the mean luck of the gambles, which should be zero."""
    remainders, gambles = [], []
    for steps in islice(mixed_games("remainder", UNLIKE_BOTS if mixed else [master()]), games):
        course = Course(steps, [judge_decision(question) for question in questions(steps)])
        remainders.append(abs(course.accounts()[0].remainder))
        gambles.append(sum(gamble.luck[gamble.seat - 1] for gamble in course.gambles))
    print(f"Median remainder: {100 * median(remainders):.1f} points.")
    print(f"The movers' luck in a game's gambles: {with_margin(gambles)}")


@figures.command()
@click.argument("positions", type=int)
@click.argument("games", type=int)
def speed(positions: int, games: int) -> None:
    """The CPU time to tell the two best unlike answers apart to 2 points, in games of master."""
    played([master()] * 2, "warm up")
    started = time.process_time()
    logs = [played([master()] * 2, f"speed {number}") for number in range(positions)]
    game_seconds = (time.process_time() - started) / positions
    needed = []
    for number, steps in enumerate(logs):
        asked = list(questions(steps))
        # The positions are spread evenly from the start of a game to its end.
        for question in asked[len(asked) * number // positions :]:
            best, *others = sorted(action_lines(question.view).values(), key=lambda line: -line.chance)
            if rival := next((line for line in others if line.chance < best.chance - 0.001), None):
                started = time.process_time()
                both = roll_out_lines(question.view, [best.actions, rival.actions], games, number, 1)
                margin = max(line.behind_margin for line in both)
                needed.append((time.process_time() - started) * (margin / 0.02) ** 2 / game_seconds)
                break
    print(f"A game takes {1000 * game_seconds:.0f} ms. Needed, from early to late: {[*map(round, needed)]}")
    print(f"The median is {median(needed):.0f} games, and the mean {mean(needed):.0f}.")


@figures.command()
@click.argument("path", type=click.Path(path_type=Path))
@click.argument("per_theme", type=int)
@click.argument("games", type=int)
def suite(path: Path, per_theme: int, games: int) -> None:
    """Write questions to PATH in which one way is clearly best, by the judge and by a rollout of GAMES."""
    found: dict[str, list[SuiteEntry]] = {theme: [] for theme in THEMES}
    for steps in mixed_games("suite", [master(level=5), master(level=6), master(level=7)]):
        last_round = 0  # the questions of one turn are much alike
        used = set()  # and so are those of one theme in one game
        for question in questions(steps):
            wanted = [theme for theme in THEMES if len(found[theme]) < per_theme and theme not in used]
            if question.view.round > last_round and (entry := confirmed_entry(question.view, wanted, games)):
                found[entry.theme].append(entry)
                used.add(entry.theme)
                last_round = question.view.round
        if all(len(entries) == per_theme for entries in found.values()):
            break
    path.unlink(missing_ok=True)
    add_to_suite(path, [entry for entries in found.values() for entry in entries])


def confirmed_entry(view: View, themes: Sequence[str], games: int) -> SuiteEntry | None:
    """Return a question if a simple bot gets it wrong, and the rollout agrees on the right answers."""
    tempting = {builtin_choose(name)(view) for name in ("greedy", "planner")}
    ranked = sorted(action_lines(view).values(), key=lambda line: -line.chance)
    right = [line for line in ranked if not mark_of(ranked[0].chance - line.chance)]
    wrong = ranked[len(right) :]
    if len(right) > min(len(wrong), 3) or ranked[0].chance - wrong[0].chance < CLEAR_LEAD:
        return None
    rival = next((line for line in wrong if line.actions[0] in tempting), None)
    if not rival or not (theme := theme_of(view, right[0], rival)) or theme not in themes:
        return None
    wrong = list(dict.fromkeys([wrong[0], rival]))
    rolled = roll_out_lines(view, [line.actions for line in [*right, *wrong]], games, view.code(), 1)
    if [line.is_clearly_behind for line in rolled] != [False] * len(right) + [True] * len(wrong):
        if any(line.is_clearly_behind for line in rolled[:1]):
            print(f"The rollout contradicts the judge: {view.code()}", flush=True)
        return None
    gap = f"{100 * rolled[-1].behind:.0f} +/-{100 * rolled[-1].behind_margin:.0f}"
    return entry_for(view, theme, f"{rival.actions[0]} scored {gap} points less in {games} games")


def theme_of(view: View, best: Line, rival: Line) -> str | None:
    """Return what the best line does and its rival does not, or the other way round."""
    first = {line.actions[0].partition(":")[0] for line in (best, rival)}
    if any(line.actions[-1].startswith("guess") for line in (best, rival)):
        return None if all(view.known[: len(GUARDS)]) or first == {"guess"} else "gambles"
    if first == {"swap"}:
        return "swaps"
    deeds = deeds_of(view, best), deeds_of(view, rival)
    if "stole" in deeds[0] - deeds[1]:
        return "steals"
    if first == {"peek"} or "seen" in deeds[0] - deeds[1]:
        return "looks"
    return "doors" if "door" in deeds[0] - deeds[1] else None


def deeds_of(view: View, line: Line) -> set[str]:
    """Return the kinds of event that a line causes."""
    state = state_of(view, view.arrangements()[0])
    for action in line.actions:
        state.apply(action)
    return {event[0] for event in state.events}


def with_margin(numbers: Sequence[float]) -> str:
    """Return a mean and its 95 % margin."""
    return f"{mean(numbers):+.3f} +/-{1.96 * stdev(numbers) / len(numbers) ** 0.5:.3f}"


if __name__ == "__main__":
    figures()

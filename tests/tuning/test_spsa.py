"""The search itself, on simulated results, and the parameters that it works with."""

from math import dist, sqrt
from random import Random
from statistics import mean

import pytest

from sphinx_cli.errors import InputError
from sphinx_cli.referee.handshake import Greeting
from sphinx_cli.tuning.parameters import Parameter, parameters_of
from sphinx_cli.tuning.spsa import Spsa, step_count
from sphinx_cli.wire.options import Option

OPTIONS = [
    Option("Depth", 3, min=1, max=9),
    Option("Card Worth", 0.5, min=0, max=2),
    Option("Open", 1.0),
    Option("Old", "0.25"),
    Option("Quiet", True),
]
DECLARED = Greeting(options={option.name.lower(): option for option in OPTIONS})


def searched(optimum, seed, games=4000, steepness=0.5):
    """The score falls with the squared distance from the optimum, and has the noise of an adjusted one."""
    rng, steps = Random(seed), step_count(games, len(optimum))
    search = Spsa((0.1,) * len(optimum), [0] * len(optimum), steps, str(seed))
    for _ in range(steps):
        first, second = search.trial()
        assert all(0 <= position <= 1 for position in first + second)
        lead = steepness * (dist(second, optimum) ** 2 - dist(first, optimum) ** 2)
        search.tell(2 * rng.gauss(lead, 0.3 / sqrt(games / steps)))
    return search.best


@pytest.mark.parametrize("optimum", [(0.7,), (0.7, 0.35, 0.6), (1.0, 0.0, 0.5), (0.6,) * 8])
def test_a_planted_optimum_is_found_in_noise(optimum):
    errors = [dist(searched(optimum, seed), optimum) / sqrt(len(optimum)) for seed in range(10)]
    assert mean(errors) < 0.08


def test_level_results_leave_the_start_alone():
    search = Spsa((0.25, 0.5), [0, 0], 4, "seed")
    for _ in range(4):
        search.tell(0)
    assert search.best == (0.25, 0.5)


def test_the_two_trials_of_a_whole_number_always_differ():
    switch = Parameter(name="Switch", low=0, high=1, start=0, is_whole=True)
    search = Spsa((0.0,), [switch.smallest_change], 20, "seed")
    for _ in range(20):
        assert {switch.value(point[0]) for point in search.trial()} == {0, 1}
        search.tell(0.1)


def test_ranges_and_starts_default_to_what_is_declared_and_set():
    found = parameters_of(["depth", "card  worth=0.1..0.9", "Old=-1..1"], DECLARED, {"DEPTH": "5"})
    assert [(p.name, p.low, p.high, p.start, p.is_whole) for p in found] == [
        ("Depth", 1, 9, 5, True),
        ("Card Worth", 0.1, 0.9, 0.5, False),
        ("Old", -1, 1, 0.25, False),
    ]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["Dept"], "no such option.*Depth"),
        (["Quiet"], "Only numbers can be tuned"),
        (["Open"], "Give a range"),
        (["Depth=5..2"], "from low to high"),
        (["Depth=1-5"], "two dots"),
        (["Depth=1.5..5"], "cannot be '1.5'"),
        (["Depth=0..5"], "cannot be '0'"),
        (["Open=nan..1"], "cannot be 'nan'"),
        (["Open=-1e308..1e308"], "from low to high"),
        (["Depth", "depth=1..2"], "named twice"),
    ],
)
def test_a_bad_parameter_is_explained(flags, message):
    with pytest.raises(InputError, match=message):
        parameters_of(flags, DECLARED, {})

"""Seeded random games: the rules' invariants, and secrecy."""

from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st

from sphinx_cli.files.board_file import classic_board, read_board
from sphinx_cli.game.pieces import ARRANGEMENTS, COLOURS
from sphinx_cli.game.state import OUT, State
from sphinx_cli.game.time_control import TimeControl
from sphinx_cli.wire.to_bot import SeatFeed
from support import ROOT

BOARDS = st.sampled_from([classic_board(), read_board(ROOT / "tournaments/boards/small.toml")])
PLAYERS = st.integers(2, 4)
SEEDS = st.integers(0, 2**32)
KIND_ORDER = ["move", "enter", "swap", "pass", "steal", "take", "peek", "guess", "skip"]


def eager_choice(legal, rng):
    """Random, but keen enough on cards and the gate for games to reach guesses."""
    keen = [action for action in legal if action.startswith(("enter", "take", "steal", "move:+"))]
    return rng.choice(keen if keen and rng.random() < 0.8 else legal)


def snapshot(state):
    return {name: repr(getattr(state, name)) for name in State.__slots__ if name not in ("events", "board")}


@settings(max_examples=40)
@given(BOARDS, PLAYERS, SEEDS)
def test_invariants_hold_at_every_step(board, players, seed):
    rng = Random(seed)
    state = State(board, players, rng.choice(ARRANGEMENTS), rounds=20)
    while not state.over:
        original, before = state, snapshot(state)
        state = state.copy()
        assert snapshot(state) == before
        if not state.legal:
            state.roll(rng.choice(board.rolls))
        elif rng.random() < 0.002:
            state.forfeit("resign")
        else:
            state.apply(eager_choice(state.legal, rng))
        assert snapshot(original) == before, "a copy shares something with its original"

        assert sorted(state.sphinxes) == sorted(COLOURS)
        assert all(
            seen in (None, true)
            for known in state.known
            for seen, true in zip(known, state.sphinxes, strict=True)
        )
        for slots, colours in state.wrong_guesses:
            assert tuple(state.sphinxes[slot] for slot in slots) != colours
        resting = [
            sq for seat, sq in enumerate(state.at, 1) if sq > 0 and (seat != state.seat or state.to is None)
        ]
        assert len(resting) == len(set(resting))
        assert all(OUT <= square <= board.gate for square in state.at)
        assert all(cards == 0 for cards, square in zip(state.hands, state.at, strict=True) if square == OUT)
        kinds = [KIND_ORDER.index(action.split(":")[0]) for action in state.legal]
        assert kinds == sorted(kinds)
        assert len(set(state.legal)) == len(state.legal)
        assert 1 <= state.round <= 20
    assert state.events[-1] == ("gameover", state.winner)


def told_in_twin_games(board, players, seed, spy):
    """Plays one game on two deals, and returns what `spy` was sent in each until it may tell them apart."""
    rng = Random(seed)
    first = list(rng.choice(ARRANGEMENTS))
    second = first[:]
    differing = rng.sample(range(6), rng.randint(2, 6))
    for slot, source in zip(differing, differing[1:] + differing[:1], strict=True):
        second[slot] = first[source]
    twins = [State(board, players, tuple(sphinxes), rounds=15) for sphinxes in (first, second)]
    feeds = [SeatFeed(spy, TimeControl()) for _ in twins]
    told = [b"", b""]
    one, other = twins
    while not one.over:
        if not one.legal:
            roll = rng.choice(board.rolls)
            for twin in twins:
                twin.roll(roll)
            continue
        if one.seat == spy:
            told = [
                sent + feed.question(twin, None) for sent, feed, twin in zip(told, feeds, twins, strict=True)
            ]
        action = eager_choice(one.legal, rng)
        # The spy mostly looks where the deals agree, so that the twins stay together for long.
        if one.seat == spy and action.startswith("peek") and rng.random() < 0.9:
            alike = [slot for slot in range(6) if one.sphinxes[slot] == other.sphinxes[slot]]
            action = one.legal[rng.choice(alike)] if alike else "skip"
        for twin in twins:
            twin.apply(action)
        if one.known[spy - 1] != other.known[spy - 1] or one.winner != other.winner:
            return told, twins
    return [sent + feed.ending(twin) for sent, feed, twin in zip(told, feeds, twins, strict=True)], twins


@settings(max_examples=200)
@given(BOARDS, PLAYERS, SEEDS, st.integers(0, 11))
def test_a_seat_is_sent_the_same_bytes_whatever_lies_where_it_has_not_looked(board, players, seed, pick):
    (one, other), _twins = told_in_twin_games(board, players, seed, spy=pick % players + 1)
    assert one == other


def test_the_twin_games_do_hold_secrets():
    """Without rivals who see different colours, the property above would be empty."""
    games = [told_in_twin_games(classic_board(), 3, seed, spy=1) for seed in range(20)]
    assert sum(one.known[1:] != other.known[1:] for _told, (one, other) in games) >= 15
    assert any(b"\nwrong 2" in told[0] and b"\nseen " in told[0] for told, _twins in games)

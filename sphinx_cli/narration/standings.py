"""The standings in words, as the terminal and the pages both write them."""

from sphinx_cli.names import listed
from sphinx_cli.narration.events import duration
from sphinx_cli.stats.ratings import Estimate
from sphinx_cli.stats.sprt import SequentialTest
from sphinx_cli.stats.table import Standings
from sphinx_cli.text import plural, printable

NOTHING = "-"  # fills a cell that has no value
LUCK_NOTE = (
    "Elo, lead and score are computed from each game's result less its luck. The counts are as played."
)


def signed(elo: float) -> str:
    """Return a whole number of Elo with its sign, such as `+137`."""
    return f"{round(elo):+}" if round(elo) else "0"


def interval(estimate: Estimate) -> str:
    """Return the ends of an interval, such as `+98 to +176`. Only an anchor has none."""
    if estimate.low == estimate.high:
        return "anchor"
    if estimate.high - estimate.low < 2:
        return f"{estimate.low:+.1f} to {estimate.high:+.1f}"
    return f"{signed(estimate.low)} to {signed(estimate.high)}"


def with_margin(estimate: Estimate | None) -> str:
    """Return an estimate and its margin, such as `78 ±63`."""
    return NOTHING if estimate is None else f"{round(estimate.elo)} ±{max(1, round(estimate.margin))}"


def percent(share: float | None) -> str:
    """Return a share as text, such as `74.0%`."""
    return NOTHING if share is None else f"{share:.1%}"


def bare_percent(share: float | None) -> str:
    """Return a share as a whole number of percent, without the sign."""
    return NOTHING if share is None else f"{100 * share:.0f}"


def think_time(milliseconds: float | None) -> str:
    """Return a mean thinking time as text, such as `1.50 ms`."""
    return NOTHING if milliseconds is None else duration(round(1000 * milliseconds))


def headline(standings: Standings) -> str:
    """Return the caption of the table: how many games it counts, and how."""
    parts = [plural(standings.games, "game")]
    if standings.deals != standings.games:
        parts[0] += f" on {plural(standings.deals, 'deal')}"
    if len(standings.runs) > 1:
        parts.append(f"from {len(standings.runs)} runs")
    if standings.options.exclude:
        parts.append(f"with {plural(len(standings.options.exclude), 'bot')} excluded")
    if standings.options.luck_adjusted:
        parts.append("luck-adjusted")
    text = ", ".join(parts)
    unfinished = [run for run in standings.runs if run.has_games_to_play]
    if to_play := sum(run.folder.run.schedule.games - run.games for run in unfinished):
        text += f"; unfinished, with {'up to ' * any(run.test for run in unfinished)}{to_play:,} to play"
    if final := standings.deciding_final:
        text += f"; the final decides the top {len(final.ranked)}"
    return text


def verdicts(standings: Standings) -> list[str]:
    """Return the sentence that says who won, and whether that is beyond luck.

    A sequential test has its own verdict. It stands alone, because stopping early exaggerates the lead.
    """
    tests = [_test_verdict(run.test, *run.folder.run.names) for run in standings.runs if run.test]
    return tests if tests and len(standings.all_runs) == 1 else [_winner(standings), *tests]


def _winner(standings: Standings) -> str:
    table = standings.deciding_final or standings
    ranked = table.ranked
    if not ranked:
        if any(bot.results.games for bot in table.bots):
            return f"Nobody has a rank yet. That takes {plural(standings.contest.games_for_rank, 'game')}."
        logged = any(run.games for run in standings.runs)
        return (
            "None of the logged games counts for these bots." if logged else "No games have been played yet."
        )
    first, name = ranked[0], printable(ranked[0].name)
    if first.lead is None:
        if any(bot.results.games and not bot.rank for bot in table.bots):
            return f"Only {name} has a rank so far."
        return f"Only {name} has games that count."
    place = " in the final" if table is not standings else ""
    if len(winners := [bot.name for bot in ranked if bot.rank == 1]) > 1:
        return f"Nobody is ahead{place}: {listed(winners)} share first place."
    if place:
        won = f"{name} won the final"
    else:
        won = f"{name} won" if standings.finished and not standings.contest.league else f"{name} is first"
    second = ranked[1]
    if table.lead_rests_on_forfeits:
        return (
            f"{won}, but that rests on forfeits: {printable(second.name)} forfeited {second.forfeits:,} of "
            f"{plural(second.results.games, 'game')}, and without those the lead could be luck."
        )
    lead = f"its lead over {printable(second.name)}, {with_margin(first.lead)} Elo,"
    return f"{won}, and {lead} is beyond luck." if first.lead.low > 0 else f"{won}, but {lead} could be luck."


def _test_verdict(test: SequentialTest, first_bot: str, second_bot: str) -> str:
    names = printable(first_bot), printable(second_bot)
    lead = f"{names[0]}'s lead over {names[1]}"
    elo0, elo1 = f"{test.sprt.elo0:g}", f"{test.sprt.elo1:g}"
    finding = {
        "H1": f"H1 accepted: {lead} is more than {elo0} Elo",
        "H0": f"H0 accepted: {lead} is less than {elo1} Elo",
        "undecided": f"undecided: it takes more games to tell whether {lead} is {elo0} or {elo1} Elo",
    }[test.verdict]
    if test.rests_on_forfeits:
        counts = [
            f"{name} forfeited {count:,}" for name, count in zip(names, test.forfeits, strict=True) if count
        ]
        finding += f", but that rests on forfeits: {' and '.join(counts)} of {plural(2 * test.pairs, 'game')}"
    pairs = plural(test.pairs, "luck-adjusted pair" if test.luck_adjusted else "pair")
    return (
        f"SPRT {finding} (LLR {test.llr:z.2f} after {pairs}; bounds {test.lower:.2f} and {test.upper:.2f})."
    )


def scale_sentence(standings: Standings) -> str:
    """Return what the ratings are measured against."""
    if standings.options.anchor:
        name, elo = standings.options.anchor
        return f"Elo is measured against {printable(name)}, which is fixed at {elo:g}."
    if standings.outside_mean:
        return (
            f"Elo is measured against the mean of the field, without the one-sided results of "
            f"{listed(standings.outside_mean)}."
        )
    return "Elo is measured against the mean of the field."


def seat_sentences(standings: Standings) -> list[str]:
    """Return what the first seat is worth, for each size of table."""
    firsts = [seat for seat in standings.seats if seat.seat == 1]
    return [
        f"{f'With {seat.players} seats, seat' if len(firsts) > 1 else 'Seat'} 1 scored "
        f"{percent(seat.results.score)} and is worth {with_margin(seat.advantage)} Elo, "
        "which the ratings allow for."
        for seat in firsts
    ]


def cross_table_caption(standings: Standings) -> str:
    """Return what a cell of the cross-table means."""
    if len(standings.seat_numbers) == 2:
        return "The row's score against the column, in percent"
    return "The row's percentage of the points that it and the column took when they met"

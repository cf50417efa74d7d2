"""The numbers of the standings in words, as the terminal and the pages both write them."""

from sphinx_cli.stats.combining import listed
from sphinx_cli.stats.ratings import Estimate
from sphinx_cli.stats.standings import Standings
from sphinx_cli.text import plural

NOTHING = "-"


def signed(elo: float) -> str:
    return f"{round(elo):+}" if round(elo) else "0"


def interval(estimate: Estimate) -> str:
    if estimate.margin < 1:
        return f"{estimate.low:+.1f} to {estimate.high:+.1f}"
    return f"{signed(estimate.low)} to {signed(estimate.high)}"


def with_margin(estimate: Estimate | None) -> str:
    return NOTHING if estimate is None else f"{round(estimate.elo)} ±{max(1, round(estimate.margin))}"


def percent(share: float | None) -> str:
    return NOTHING if share is None else f"{share:.1%}"


def bare_percent(share: float | None) -> str:
    return NOTHING if share is None else f"{100 * share:.0f}"


def duration(milliseconds: float | None) -> str:
    if milliseconds is None:
        return NOTHING
    if milliseconds >= 999.5:
        return f"{milliseconds / 1000:.1f} s"
    return f"{milliseconds:.{2 if milliseconds < 1 else 1 if milliseconds < 100 else 0}f} ms"


def headline(standings: Standings) -> str:
    text = plural(standings.games, "game")
    if standings.deals != standings.games:
        text += f" on {plural(standings.deals, 'deal')}"
    if len(standings.runs) > 1:
        text += f", from {len(standings.runs)} runs"
    if unfinished := [run for run in standings.runs if not run.finished]:
        to_come = sum(run.folder.run.schedule.games - run.games for run in unfinished)
        if to_come:
            text += f"; unfinished, with {'up to ' * any(run.test for run in unfinished)}{to_come:,} to play"
    return text


def whitewash_sentence(standings: Standings) -> str:
    """Empty unless the field's mean rests on a rating that the games bound on one side only."""
    names = [bot.name for bot in standings.ranked if bot.results.score in (0, 1)]
    if not names or len(standings.ranked) - len(names) < 2:
        return ""
    return (
        f"A score of 0% or 100% ({listed(names)}) leaves the field's mean uncertain, which widens every "
        "interval. Compare the others by their leads."
    )


def seat_sentences(standings: Standings) -> list[str]:
    firsts = [seat for seat in standings.seats if seat.seat == 1]
    return [
        f"{f'With {seat.players} seats, seat' if len(firsts) > 1 else 'Seat'} 1 scored "
        f"{percent(seat.results.score)} and is worth {with_margin(seat.advantage)} Elo, "
        "which the ratings allow for."
        for seat in firsts
    ]


def cross_table_caption(standings: Standings) -> str:
    if len(standings.seat_numbers) == 2:
        return "The row's score against the column, in percent"
    return "The row's percentage of the points that it and the column took when they met"

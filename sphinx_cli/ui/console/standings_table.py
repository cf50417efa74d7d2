"""The standings in a terminal: one table and one sentence, and more tables on request."""

from sphinx_cli.game.events import FORFEIT_REASONS
from sphinx_cli.names import listed
from sphinx_cli.narration import standings as words
from sphinx_cli.process.system import quote_command
from sphinx_cli.stats.table import Standing, Standings
from sphinx_cli.text import printable
from sphinx_cli.ui.console.bot_tables import BotTables, Columns

CROSS_TABLE_BOTS = 40  # a larger field has no cross-table in the terminal


def print_standings(standings: Standings, details: bool = False) -> None:
    """Print the table and the verdict. `details` adds the results by seat, by opponent and by forfeit."""
    page = BotTables(standings.bots)
    _print_ratings(page, standings, words.headline(standings))
    if details and standings.ranked:
        _print_legend(page, standings)
        _print_results(page, standings)
        _print_cross_table(page, standings)
        _print_forfeits(page, standings)
    if standings.final:
        _print_ratings(page, standings.final, f"The final: {words.headline(standings.final)}")
    for verdict in words.verdicts(standings):
        page.say(verdict, bold=True)
    for note in standings.notes:
        page.say(printable(note))
    if standings.disqualified:
        page.say(f"Disqualified, so their games do not count: {listed(list(standings.disqualified))}.")
    with_forfeits = (
        (standings.contest.league or run.folder).path for run in standings.all_runs if run.forfeits
    )
    for folder in dict.fromkeys(with_forfeits):
        page.say(
            f"To see why bots forfeited: sphinx forfeits {printable(quote_command([folder]))}", wrap=False
        )


def _print_ratings(page: BotTables, standings: Standings, caption: str) -> None:
    page.say(caption, bold=True)
    page.gap()
    if bots := standings.bots:
        columns = {
            "Elo": [words.signed(bot.rating.elo) if bot.results.games else words.NOTHING for bot in bots],
            "95% interval": [
                words.interval(bot.rating) if bot.results.games else words.NOTHING for bot in bots
            ],
            "Lead": [words.with_margin(bot.lead) for bot in bots],
            "Games": [f"{bot.results.games:,}" for bot in bots],
            "Score": [words.percent(bot.results.score) for bot in bots],
            "Forfeits": [f"{bot.forfeits:,}" for bot in bots],
        }
        if _is_duel(standings):
            del columns["Elo"], columns["95% interval"]
        page.table(bots, columns, whole_names=True)
        page.gap()


def _is_duel(standings: Standings) -> bool:
    """Between two bots the lead says it all, unless an anchor or a league gives their ratings a scale."""
    return len(standings.bots) == 2 and not (standings.options.anchor or standings.contest.league)


def _print_legend(page: BotTables, standings: Standings) -> None:
    if not _is_duel(standings):
        page.say(words.scale_sentence(standings))
    page.say("Lead is the Elo over the next bot. One within its 95% margin could be luck.")
    if standings.options.luck_adjusted:
        page.say(words.LUCK_NOTE)
    page.gap()


def _print_results(page: BotTables, standings: Standings) -> None:
    bots = standings.ranked
    columns: Columns = {
        "Won": [f"{bot.results.wins:,}" for bot in bots],
        "Drawn": [f"{bot.results.draws:,}" for bot in bots],
        "Lost": [f"{bot.results.losses:,}" for bot in bots],
    }
    if standings.options.luck_adjusted:
        columns["Raw score"] = [words.percent(bot.results.raw_score) for bot in bots]
    for seat in standings.seat_numbers:
        columns[f"Seat {seat}"] = [words.percent(bot.by_seat[seat].score) for bot in bots]
    page.table(bots, columns | {"Think": [words.think_time(bot.think_ms) for bot in bots]})
    page.say("Think is the mean time per question.")
    for sentence in words.seat_sentences(standings):
        page.say(sentence)
    page.gap()


def _print_cross_table(page: BotTables, standings: Standings) -> None:
    def cell(bot: Standing, opponent: Standing) -> str:
        meetings = bot.against.get(opponent.name)
        if meetings is None:
            return "" if bot is opponent else words.NOTHING
        return words.bare_percent(meetings.share).rjust(3)

    bots = standings.ranked
    if len(bots) > CROSS_TABLE_BOTS:
        page.say(f"For the cross-table of more than {CROSS_TABLE_BOTS} bots, use `sphinx report` or --json.")
    else:
        columns = [[cell(bot, opponent) for bot in bots] for opponent in bots]
        by_name = dict(zip((printable(bot.name) for bot in bots), columns, strict=True))
        by_rank = dict(zip(_rank_headings(bots), columns, strict=True))
        page.say(f"{words.cross_table_caption(standings)}:")
        page.table(bots, by_name if len(by_name) == len(bots) and page.fits(by_name) else by_rank)
    page.gap()


def _rank_headings(bots: list[Standing]) -> list[str]:
    """Return a distinct heading per bot. Bots that share rank 2 get `#2`, `#2.2`, `#2.3` and so on."""
    return [
        f"#{bot.rank}" if bot.rank == row else f"#{bot.rank}.{row - (bot.rank or 0) + 1}"
        for row, bot in enumerate(bots, 1)
    ]


def _print_forfeits(page: BotTables, standings: Standings) -> None:
    if bots := [bot for bot in standings.ranked if bot.forfeits]:
        page.say("Forfeits by kind:")
        page.table(
            bots, {kind: [f"{bot.conduct.forfeits[kind]:,}" for bot in bots] for kind in FORFEIT_REASONS}
        )
        page.gap()

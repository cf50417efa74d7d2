"""One report that the tests of both browsers open."""

import pytest

from browsers import hosting
from logged_runs import MARKUP, Player, Quitter, log_run
from sphinx_cli.files.board_file import Layout
from sphinx_cli.game.pieces import COLOURS
from support import sphinx

SMALL = Layout(
    size=4, special_die=[1, "snakes"], mummies=[7], cards={c: [n] for n, c in enumerate(COLOURS, 1)}
)


@pytest.fixture(scope="session")
def run(tmp_path_factory):
    """The first of two runs, whose report has 64 games and a few replays."""
    folder = tmp_path_factory.mktemp("pages")
    seats = {
        "ann": Player(info=["depth 2 win 0.634", f"string {MARKUP}"]),
        "bob": Player(),
        MARKUP: Quitter("illegal", f"Expected `bestmove`, not {MARKUP}", MARKUP),
    }
    log_run(folder / "run", seats, games=20, entrants={MARKUP: {"id_name": MARKUP}})
    log_run(folder / "small", dict.fromkeys(["ann", "bob", "cy", "di"], Player()), players=4, layout=SMALL)
    sphinx("report", "run", "small", "--replays", "0", "--game", "1,2,21,60,2:1", cwd=folder)
    return folder / "run"


@pytest.fixture
def web_host(run):
    """The address of that report on a web server of the test's own."""
    with hosting(run / "report") as address:
        yield address

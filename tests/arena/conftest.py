"""One arena in which two entrants have played, for the tests that only look."""

from typing import NamedTuple

import pytest

from arenas import Server, class_league, serving, soon, talker
from tools_needed import require_tool

ADA, BOB = "Ada Lovelace", "Bob Babbage"


class Arena(NamedTuple):
    server: Server
    folder: object
    ada: str  # the tokens
    bob: str
    cy: str


@pytest.fixture(scope="session")
def arena(tmp_path_factory):
    """Bob's bot crashes in round 5, which its check does not reach. Cy has handed in nothing."""
    require_tool("bwrap")
    folder = tmp_path_factory.mktemp("arena") / "cs101"
    with pytest.MonkeyPatch.context() as patch:
        for kind in ("STATE", "CACHE"):
            patch.setenv(f"XDG_{kind}_HOME", str(tmp_path_factory.mktemp(kind)))
        tokens = class_league(folder, ADA, BOB, "Cy Shannon")
        with serving(folder, "--base-path", "/cs101") as server:
            crash = "assert keys['round'] != '5', 'crash-bobs'; view = View(keys)"
            sources = {ADA: talker("adas"), BOB: talker("bobs").replace("view = View(keys)", crash)}
            for name, source in sources.items():
                assert server.upload(tokens[name], source).status == 202
            for name in (ADA, BOB):
                assert (upload := server.checked(tokens[name]))["status"] == "new", upload
            soon(lambda: [bool(bot["rank"]) for bot in server.standings().values()] == [True, True])
            yield Arena(server, folder, *tokens.values())

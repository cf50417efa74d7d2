"""The file names and addresses in a report. None depends on a rank, so links outlive a new report."""

import re
from hashlib import sha256

from sphinx_cli.report.catalogue import GameKey
from sphinx_cli.report.privacy import Censor
from sphinx_cli.stats.table import Standing, Standings

_STEM_CHARS = 40


class Addresses:
    """Gives the path of each bot's page, and the bot's key in the address of the list of games."""

    def __init__(self, standings: Standings, censor: Censor) -> None:
        self._stems = {bot.name: _stem(bot.name, censor) for bot in standings.rated}

    def page(self, bot: Standing) -> str:
        """Return the path of a bot's page. All the versions of an entrant share one."""
        return f"bots/{self._stems[bot.name]}.html"

    def key(self, bot: Standing) -> str:
        """Return the value that selects this bot, or this version of an entrant, in the list of games."""
        return self._stems[bot.name] + (f"-v{bot.version}" if bot.version else "")


def replay_file(key: GameKey) -> str:
    """Return the path of the script that holds a game's frames."""
    return f"replays/{key[0]}-{key[1]}.js"


def _stem(name: str, censor: Censor) -> str:
    """Return a file name that is the same in every report, and distinct where a disk ignores letter case."""
    readable = "-".join(re.findall("[a-z0-9]+", censor(name).lower()))[:_STEM_CHARS] or "bot"
    return f"{readable}-{sha256(name.encode()).hexdigest()[:8]}"

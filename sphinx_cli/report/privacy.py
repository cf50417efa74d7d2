"""Makes a bot's text fit to publish. Stderr, commands, options and seeds never reach a page at all."""

from collections.abc import Iterator

from sphinx_cli.local_paths import LocalPaths
from sphinx_cli.records.folder import RunFolder
from sphinx_cli.stats.contest import Contest
from sphinx_cli.text import printable, shorten

TEXT_CHARS = 1000  # longer text is cut
_MIN_SECRET_CHARS = 8  # a shorter value, such as `1` or `debug`, would hide ordinary words


class Censor:
    """Removes the local paths and the secrets of a contest from any text that it is called with."""

    def __init__(self, contest: Contest) -> None:
        folders = [stage.folder for stage in contest.stages]
        self._paths = LocalPaths(path for folder in folders for path in _paths_of(folder))
        secrets = {*contest.secrets, *(folder.run.seed for folder in folders)}
        secrets |= {value for folder in folders for bot in folder.run.bots for value in bot.env.values()}
        names = "\n".join(name for folder in folders for name in folder.run.names)
        self._secrets = sorted(
            (s for s in secrets if len(s) >= _MIN_SECRET_CHARS and s not in names), key=len
        )

    def __call__(self, text: str) -> str:
        """Return the text without paths and secrets, on one line of limited length."""
        for secret in reversed(self._secrets):
            text = text.replace(secret, "[hidden]")
        text = self._paths.replace(text[: 2 * TEXT_CHARS], lambda *_: "[path]")
        return shorten(printable(text), TEXT_CHARS)


def _paths_of(folder: RunFolder) -> Iterator[str]:
    """Yield the words of a run that may be local paths."""
    run = folder.run
    yield from (str(folder.path.resolve()), run.board_file or "", *run.hidden)
    for bot in run.bots:
        yield from (bot.folder or "", *bot.command, *bot.build, *bot.readable, *bot.options.values())

"""Makes a bot's text fit to publish. Stderr, commands, options and seeds never reach a page at all."""

import re
from collections.abc import Iterator
from pathlib import PurePath

from sphinx_cli.records.folder import RunFolder
from sphinx_cli.stats.contest import Contest
from sphinx_cli.text import printable, shorten

TEXT_CHARS = 1000  # longer text is cut
_MIN_SECRET_CHARS = 8  # a shorter value, such as `1` or `debug`, would hide ordinary words

_PART = r"""[^\s/\\<>"'`,;:()\[\]{}]"""
_SLASH = r"[/\\]"
_START = "|".join(
    (
        "file://",
        r"(?<![\w.])(?:~\w*|\.\.?)/",
        r"\b[A-Za-z]:\\",
        rf"(?<=[0-9]m)/{_PART}+/",  # after a terminal's colour code
        "/(?:home|Users|root|tmp|mnt)/",
        rf"(?<![\w/])/+{_PART}+/",  # two parts at least, so that a closing tag is not taken for a path
    )
)
# A folder's name may have spaces: take in the next few words if a slash follows them.
_REST = rf"(?:{_PART}|{_SLASH}|(?: {_PART}+){{1,3}}{_SLASH})*"
_WEB_ADDRESS = r"https?://\S+"


class Censor:
    """Removes the local paths and the secrets of a contest from any text that it is called with."""

    def __init__(self, contest: Contest) -> None:
        folders = [stage.folder for stage in contest.stages]
        # No pattern can tell where a path with spaces or brackets ends, so known ones are listed.
        paths = {path for folder in folders for path in _paths_of(folder) if len(PurePath(path).parts) > 2}
        self._paths = sorted(paths, key=len)
        self._path = re.compile(rf"({_WEB_ADDRESS})|(?:{_START}){_REST}")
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
        if "/" in text or "\\" in text:
            for path in reversed(self._paths):
                text = text.replace(path, "file://")  # the pattern takes this and whatever follows
            text = self._path.sub(lambda found: found[1] or "[path]", text[: 2 * TEXT_CHARS])
        return shorten(printable(text), TEXT_CHARS)


def _paths_of(folder: RunFolder) -> Iterator[str]:
    """Yield the local paths that a run knows of, and the folders that hold them."""
    run = folder.run
    words = [str(folder.path.resolve()), run.board_file, *run.hidden]
    for bot in run.bots:
        words += [bot.folder, *bot.command, *bot.build, *bot.readable, *bot.options.values()]
    for word in words:
        if word and PurePath(word).is_absolute():
            yield from map(str, (PurePath(word), *PurePath(word).parents))

"""Makes names and bots' text fit to publish. Stderr, commands, options and seeds never reach a page."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import partial
from pathlib import PurePath

from sphinx_cli.local_paths import LocalPaths
from sphinx_cli.records.game import Forfeit
from sphinx_cli.stats.contest import Contest
from sphinx_cli.text import printable, shorten

TEXT_CHARS = 1000  # longer text is cut
_MIN_SECRET_CHARS = 8  # a shorter value, such as `1` or `debug`, would hide ordinary words
_RIGHT_TO_LEFT = {"R", "AL", "AN"}  # Unicode's classes of characters that reorder their neighbours


class Censor:
    """Removes the local paths and the secrets of a contest from any text that it is called with."""

    def __init__(self, contest: Contest) -> None:
        runs, names = [stage.folder.run for stage in contest.stages], contest.names
        self._hide_names = contest.hide_names
        self._paths = LocalPaths(_paths_of(contest))
        secrets = {*contest.secrets, *(run.seed for run in runs)}
        secrets |= {value for run in runs for bot in run.bots for value in bot.env.values()}
        all_names = "\n".join(names)
        self._secrets = sorted(
            (s for s in secrets if len(s) >= _MIN_SECRET_CHARS and s not in all_names), key=len, reverse=True
        )
        self._names = _distinct_names([printable(name) for name in names], self._paths)
        self._names_with_paths = _any_of(name for name in self._names if re.search(r"[/\\]", name))
        self.right_to_left_names = _any_of(filter(_is_right_to_left, self._names.values()))

    def __call__(self, text: str) -> str:
        """Return the text without paths and secrets, on one line of limited length."""
        if text in self._names:
            return self._names[text]
        for secret in self._secrets:
            text = text.replace(secret, "[hidden]")
        parts = self._names_with_paths.split(text[: 2 * TEXT_CHARS])
        parts[::2] = [self._paths.replace(part, lambda *_: "[path]") for part in parts[::2]]
        parts[1::2] = [self._names[name] for name in parts[1::2]]
        return shorten(printable("".join(parts)), TEXT_CHARS)

    def said(self, text: str) -> str:
        """Return the same for a bot's own words, which under aliases also lose the real names in them."""
        return self(self._hide_names(text))


def public_line(forfeit: Forfeit, info: bool) -> str | None:
    """Return the bot's line that caused a forfeit, unless it may be an `info` line and those are private."""
    return forfeit["line"] if info or forfeit["reason"] in ("illegal", "resign") else None


def _distinct_names(names: Collection[str], paths: LocalPaths) -> dict[str, str]:
    """Return each name as it is shown. A path in it keeps only as much of its end as tells it apart."""
    kept_parts = dict.fromkeys(names, 1)
    while True:
        shown = {name: paths.replace(name, partial(_end_of_path, kept_parts[name])) for name in names}
        uses = Counter(shown.values())
        if not (alike := [name for name in names if uses[shown[name]] > 1 and shown[name] != name]):
            return shown
        for name in alike:
            kept_parts[name] += 1


def _end_of_path(count: int, path: str, _start: str) -> str:
    parts = re.split(r"[/\\]", path)
    is_relative = path.startswith(".")
    return path if is_relative or count >= len(parts) else "/".join(["...", *parts[-count:]])


def _any_of(names: Iterable[str]) -> re.Pattern[str]:
    """Return a pattern whose one group is any of the names, but no part of a longer word or path."""
    choices = "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"
    return re.compile(rf"(?<![\w/\\])({choices})(?![\w/\\])")


def _is_right_to_left(name: str) -> bool:
    return any(unicodedata.bidirectional(char) in _RIGHT_TO_LEFT for char in name)


def _paths_of(contest: Contest) -> Iterator[str]:
    """Yield the words of a contest that may be local paths. Its own folder stands for all that is in it."""
    root = contest.path.resolve()
    words = set()
    for stage in contest.stages:
        run = stage.folder.run
        words |= {str(stage.folder.path.absolute()), run.board_file or "", *run.hidden}
        for bot in run.bots:
            words |= {bot.folder or "", *bot.command, *bot.build, *bot.readable, *bot.options.values()}
    yield str(root)
    yield from (word for word in words if not (contest.league and PurePath(word).is_relative_to(root)))

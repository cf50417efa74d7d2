"""Works out something about each game of a run, in parallel, and keeps it beside the log.

A store is a file of JSON lines, which is only ever appended to. Each line is found by a digest of its game's
moves, so an entry can never be taken for that of another game, and a damaged line is only worked out again.

In a published league nothing is kept beside the log. A file there could have been written by anybody, and a
new one would break the league's seal. The user's own cache folder serves instead.
"""

import re
from codecs import BOM_UTF8
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from hashlib import blake2b
from itertools import islice
from os import SEEK_END
from os.path import exists
from pathlib import Path
from typing import Generic, TypeAlias, TypeVar

import cattrs
import orjson

from sphinx_cli.files.user_folders import cache_folder
from sphinx_cli.process import system
from sphinx_cli.records.codec import Damaged, decode_game
from sphinx_cli.records.folder import LogLine, RunFolder
from sphinx_cli.records.game import GameRecord, Outcome
from sphinx_cli.records.league_folder import ENTRIES_FOLDER, SECRET_FILE, is_league
from sphinx_cli.records.run import Run

Value = TypeVar("Value")
# Told how many games have been worked out, and how many must be.
Progress: TypeAlias = Callable[[int, int], object]

_KEY = re.compile(rb'\{"game":[0-9]+,"key":"([0-9a-f]+)"')
_GAMES_AHEAD_PER_THREAD = 4
_DAMAGE = (OSError, ValueError, LookupError, TypeError, cattrs.BaseValidationError)
_converter = cattrs.Converter(unstruct_strat=cattrs.UnstructureStrategy.AS_TUPLE)


class GameStore(Generic[Value]):
    """The values of one kind for the games of one run.

    `compute` must be safe to call from several threads. It gains from them as far as it runs in C.
    Entries that were stored with another `salt` are not used, nor are those for which `fits` is false.
    Values that do not hold the bots' names serve under any names that a league gives them.
    """

    def __init__(
        self,
        folder: RunFolder,
        file_name: str,
        kind: type[Value],
        compute: Callable[[Run, GameRecord], Value],
        salt: str = "",
        *,
        fits: Callable[[Value], bool] = lambda value: True,
        holds_names: bool = True,
    ) -> None:
        run = folder.run
        self._folder = folder
        self._kind = kind
        self._compute = compute
        self._fits = fits
        self._key_names = {} if holds_names else dict(zip(run.names, folder.logged_run.names, strict=True))
        self._context = orjson.dumps([salt, run.id, run.seed])
        # The second place serves a folder that cannot be written to.
        elsewhere = cache_folder() / "analysis" / _digest(run.id.encode())
        folders = [elsewhere] if _is_in_published_league(folder.path) else [folder.path, elsewhere]
        self._paths = [place / file_name for place in folders]
        self._places: dict[str, tuple[Path, int]] = {}  # by key: the file, and the offset of the line
        for path in reversed(self._paths):
            self._read_index(path)

    def value(self, record: GameRecord) -> Value:
        """Return the value of one game, which is worked out and stored if need be."""
        key = self._key(record)
        if (value := self._load(key)) is None:
            value = self._compute(self._folder.run, record)
            self._save(record["game"], key, value)
        return value

    def stored(self) -> Iterator[Value]:
        """Yield the values that are already stored, in the order of the log."""
        if self._places:
            for _, line in self._logged():
                if (value := self.stored_for(line)) is not None:
                    yield value

    def stored_for(self, line: LogLine) -> Value | None:
        """Return the value that is already stored for a line of the log, if any."""
        return self._load(self._key_of_line(line)) if self._places else None

    def file_of(self, line: LogLine) -> Path:
        """Return the file that holds the value which `stored_for` has found."""
        return self._places[self._key_of_line(line)][0]

    def values(
        self, wanted: Callable[[Outcome], bool], concurrency: int | None, progress: Progress | None
    ) -> Iterator[tuple[Outcome, Value | None]]:
        """Yield every game in the order of the log: with its value if it is `wanted`, otherwise with None."""
        threads = concurrency or system.cores()
        missing = self._count_missing(wanted) if progress else 0
        done = 0
        pool = ThreadPoolExecutor(threads)
        try:
            started = self._started(wanted, pool)
            for outcome, key, value in _read_ahead(started, threads * _GAMES_AHEAD_PER_THREAD):
                if not isinstance(value, Future):
                    yield outcome, value
                    continue
                self._save(outcome.game, key, value.result())
                done += 1
                if progress:
                    progress(done, max(done, missing))  # a run that is still going gains games
                yield outcome, value.result()
        finally:
            pool.shutdown(cancel_futures=True)

    def _started(
        self, wanted: Callable[[Outcome], bool], pool: ThreadPoolExecutor
    ) -> Iterator[tuple[Outcome, str, "Value | Future[Value] | None"]]:
        for outcome, line in self._logged():
            if wanted(outcome):
                key = self._key_of_line(line)
                yield outcome, key, self._load(key) or pool.submit(self._compute_line, line)
            else:
                yield outcome, "", None

    def _count_missing(self, wanted: Callable[[Outcome], bool]) -> int:
        lines = (line for outcome, line in self._logged() if wanted(outcome))
        return sum(self._key_of_line(line) not in self._places for line in lines)

    def _logged(self) -> Iterator[tuple[Outcome, LogLine]]:
        return zip(self._folder.outcomes(), self._folder.lines(), strict=False)

    def _compute_line(self, line: LogLine) -> Value:
        try:
            return self._compute(self._folder.run, decode_game(line.data))
        except Damaged as damage:
            raise self._folder.damage_error(line, damage) from None

    def _key_of_line(self, line: LogLine) -> str:
        try:
            return self._key(orjson.loads(line.data.removeprefix(BOM_UTF8)))
        except (ValueError, KeyError, TypeError):
            return ""  # never stored, so `_compute_line` gets the line and names the damage

    def _key(self, record: GameRecord) -> str:
        seats = [self._key_names.get(name, name) for name in record["seats"]]
        game = [record["game"], record["deal"], seats, record["turns"], len(record["forfeits"])]
        return _digest(self._context + orjson.dumps(game, option=orjson.OPT_SORT_KEYS))

    def _read_index(self, path: Path) -> None:
        offset = 0
        with suppress(OSError), path.open("rb") as file:
            for line in file:
                if found := _KEY.match(line):
                    self._places[found[1].decode()] = path, offset
                offset += len(line)

    def _load(self, key: str) -> Value | None:
        if key in self._places:
            path, offset = self._places[key]
            with suppress(*_DAMAGE), path.open("rb") as file:
                file.seek(offset)
                if (entry := orjson.loads(file.readline()))["key"] == key:
                    value = _converter.structure(entry["value"], self._kind)
                    return value if self._fits(value) else None
        return None

    def _save(self, game: int, key: str, value: Value) -> None:
        line = orjson.dumps({"game": game, "key": key, "value": _converter.unstructure(value)}) + b"\n"
        for path in self._paths:
            with suppress(OSError):
                path.parent.mkdir(parents=True, exist_ok=True)
                _append(path, line)
                return


def _is_in_published_league(run_path: Path) -> bool:
    """Return whether a run lies in a league that is not the organiser's own, whatever its record claims."""
    return any(
        is_league(league) and not any(exists(league / name) for name in (SECRET_FILE, ENTRIES_FOLDER))
        for league in {run_path.absolute().parent.parent, run_path.resolve().parent.parent}
    )


def _append(path: Path, line: bytes) -> None:
    """Append in one write, on a new line even if an earlier writer was killed in the middle of one."""
    with path.open("a+b", buffering=0) as file:
        if file.seek(0, SEEK_END):
            file.seek(-1, SEEK_END)
            if file.read(1) != b"\n":
                line = b"\n" + line
        file.write(line)


def _read_ahead(items: Iterator[Value], count: int) -> Iterator[Value]:
    """Yield the same items, but draw each from `items` `count` places early."""
    waiting = deque(islice(items, count))
    while waiting:
        waiting.extend(islice(items, 1))
        yield waiting.popleft()


def _digest(data: bytes) -> str:
    return blake2b(data, digest_size=10).hexdigest()

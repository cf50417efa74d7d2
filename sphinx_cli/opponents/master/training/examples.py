"""The positions that self-play gives to learn from, and their files."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from sphinx_cli.disk import replacing
from sphinx_cli.opponents.master.storage import DamagedFile


class Examples(NamedTuple):
    """Positions after a turn, all with the same number of opponents. A seat's game is a run of rows."""

    features: NDArray[np.float16]  # shape (examples, opponents, FEATURES)
    places: NDArray[np.int16]  # shape (examples, opponents, PLACES): rows of the embedding
    luck: NDArray[np.float32]  # shape (examples, lucks): what chance did up to the next example; mean zero
    deviation: NDArray[np.float32]  # shape (examples,): what the next turn gained beyond the search's value
    result: NDArray[np.float32]  # shape (examples,): the seat's points in the last row of its game, else -1

    @classmethod
    def of_records(cls, records: NDArray[Any], opponents: int) -> "Examples":
        """Return the examples in records of the type `self_play.EXAMPLE`."""
        inputs = records["inputs"][:, :opponents]
        features, places = inputs["features"].astype(np.float16), inputs["places"].astype(np.int16)
        return cls(features, places, *(records[name].copy() for name in ("luck", "deviation", "result")))


# By the number of opponents.
ExampleSets: TypeAlias = dict[int, Examples]


def joined(parts: Iterable[ExampleSets]) -> ExampleSets:
    """Return all the examples in one set for each number of opponents."""
    grouped: dict[int, list[Examples]] = {}
    for part in parts:
        for opponents, examples in part.items():
            grouped.setdefault(opponents, []).append(examples)
    return {opponents: _concatenated(grouped[opponents]) for opponents in sorted(grouped)}


def save_examples(path: Path, sets: ExampleSets) -> None:
    """Write a file that `load_examples` reads."""
    arrays: dict[str, Any] = {
        f"{name}{opponents}": array
        for opponents, examples in sets.items()
        for name, array in examples._asdict().items()
    }
    with replacing(path) as file:
        np.savez(file, **arrays)


def load_examples(path: Path) -> ExampleSets:
    """Return the examples in a file. Raises DamagedFile if it cannot be read."""
    try:
        with np.load(path) as stored:
            counts = [opponents for opponents in (1, 2, 3) if f"result{opponents}" in stored]
            return {n: Examples(*(stored[f"{name}{n}"] for name in Examples._fields)) for n in counts}
    except (OSError, EOFError, ValueError, KeyError, BadZipFile) as error:
        raise DamagedFile(f"{path} is damaged. Delete it.") from error


def _concatenated(parts: Sequence[Examples]) -> Examples:
    return Examples(*map(np.concatenate, zip(*parts, strict=True)))

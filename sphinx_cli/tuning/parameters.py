"""The options that are tuned: from `--param`, `--params` and the bot's own declarations."""

import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from attrs import frozen

from sphinx_cli import limits
from sphinx_cli.errors import InputError
from sphinx_cli.referee.handshake import Greeting
from sphinx_cli.text import decode_text, printable, shorten
from sphinx_cli.wire.options import Option, option_text

_DIGITS_OF_RANGE = 3  # a value is rounded to about a thousandth of its range


@frozen(kw_only=True)
class Parameter:
    """A numeric option, the range to search, and the value that the bot starts with."""

    name: str
    low: float
    high: float
    start: float  # may lie outside the range
    is_whole: bool

    def position(self, value: float) -> float:
        """Return where a value lies in the range, from 0 to 1."""
        return min(max((value - self.low) / (self.high - self.low), 0.0), 1.0)

    def value(self, position: float) -> float:
        """Return the value at a position from 0 to 1, rounded so that it is short to write."""
        exact = self.low + position * (self.high - self.low)
        if self.is_whole:
            return self.typed(round(exact))
        decimals = _DIGITS_OF_RANGE - math.floor(math.log10(self.high - self.low))
        return min(max(round(exact, decimals), self.low), self.high) + 0.0

    def typed(self, value: float) -> float:
        """Return a value as an int if the option takes only whole numbers."""
        return int(value) if self.is_whole else float(value)

    @property
    def smallest_change(self) -> float:
        """The least change of position that always gives another value."""
        return 1 / (self.high - self.low) if self.is_whole else 0.0


def read_parameter_file(path: Path) -> dict[str, str]:
    """Return each `NAME[=LOW..HIGH]` in a file, by its place there. Raises InputError.

    The range may also be written as TOML would have it: in quotes, or as `[LOW, HIGH]`.
    """
    try:
        with path.open("rb") as file:
            data = file.read(limits.FILE_BYTES + 1)
    except OSError as error:
        raise InputError(printable(f"Cannot read {path}: {error.strerror}. Check the path.")) from None
    if len(data) > limits.FILE_BYTES:
        raise InputError(printable(f"{path} is over the limit of {limits.FILE_BYTES // limits.MIB} MiB."))
    found = {}
    for number, line in enumerate(decode_text(data).splitlines(), 1):
        name, equals, bounds = (part.strip().strip("\"'") for part in line.partition("#")[0].partition("="))
        if name or equals:
            found[f"{path}, line {number}"] = (
                name + equals + re.sub(r"^\[([^,]*),([^,]*)\]$", r"\1..\2", bounds)
            )
    if not found:
        raise InputError(printable(f"{path} names no option. Write one on each line, such as: Depth = 1..8"))
    return found


def parameters_of(
    flags: Sequence[str],
    greeting: Greeting,
    settings: Mapping[str, str],
    in_file: Mapping[str, str] | None = None,
) -> tuple[Parameter, ...]:
    """Return a parameter for each line `in_file` and each `--param` flag, which wins. Raises InputError.

    `settings` are the values that the user has set.
    """
    current = {name.lower(): value for name, value in settings.items()}
    parameters: dict[str, Parameter] = {}
    for texts in ((in_file or {}).items(), [(f"--param {shorten(flag, 100)}", flag) for flag in flags]):
        named = set()
        for where, text in texts:
            try:
                parameter = _parameter(text, greeting, current)
                if parameter.name in named:
                    raise ValueError(f"{parameter.name} is named twice. Keep one.")
            except ValueError as problem:
                raise InputError(printable(f"{where}: {shorten(str(problem), 500)}")) from None
            named.add(parameter.name)
            parameters[parameter.name] = parameter
    return tuple(parameters.values())


def _parameter(flag: str, greeting: Greeting, current: Mapping[str, str]) -> Parameter:
    name, has_range, bounds = flag.partition("=")
    key, declared = " ".join(name.split()).lower(), greeting.options
    if key not in declared:
        numeric = [option.name for option in declared.values() if option.kind in ("spin", "float")]
        advice = greeting.why_undeclared(name, numeric, "It declares none of the types spin and float.")
        if re.search(r"\d *(\.\.|[,;\t]) *-?\d", name):
            advice = "Write the name, then = and the range, as in Depth = 1..8."
        raise ValueError(f"'{shorten(name.strip(), 60)}': the bot has no such option. {advice}")
    option = _numeric(declared[key])
    low, high = _range(option, bounds) if has_range else (option.min, option.max)
    if low is None or high is None:
        raise ValueError(f"the bot declares no min and max for it. Give a range, as in {option.name}=0..10.")
    if not (low < high and math.isfinite(high - low)):
        raise ValueError(f"the range {option_text(low)}..{option_text(high)} must go from low to high.")
    start = _number(option, current[key]) if key in current else option.default
    assert isinstance(start, int | float)
    return Parameter(name=option.name, low=low, high=high, start=start, is_whole=option.kind == "spin")


def _numeric(option: Option) -> Option:
    """Return the option with a numeric type. Older bots declare a fraction as a string."""
    if option.kind in ("spin", "float"):
        return option
    if option.kind == "string":
        try:
            return Option(option.name, Option(option.name, 0.0).read(str(option.default)))
        except ValueError:
            pass
    raise ValueError(f"its type is {option.kind}. Only numbers can be tuned: the types spin and float.")


def _range(option: Option, text: str) -> tuple[float, float]:
    bounds = text.split("..")
    if len(bounds) != 2 or "..." in text:
        raise ValueError(f"write the range with two dots, as in {option.name}=0..10.")
    return _number(option, bounds[0]), _number(option, bounds[1])


def _number(option: Option, text: str) -> float:
    try:
        return float(option.read(text.strip())) if option.kind == "float" else int(option.read(text.strip()))
    except ValueError as expected:
        raise ValueError(f"{option.name} cannot be '{text}'. It must be {expected}.") from None

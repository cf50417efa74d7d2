"""A bot's options: the `option` lines that declare them, and the `setoption` lines that set them."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Final, Literal, TypeAlias

from attrs import evolve, frozen

OptionValue: TypeAlias = bool | int | float | str
OptionKind: TypeAlias = Literal["check", "spin", "float", "combo", "string", "button"]

OPTION_KINDS: Final = ("check", "spin", "float", "combo", "string", "button")

_EMPTY: Final = "<empty>"
_WHOLE_NUMBER: Final = re.compile(r"[+-]?[0-9]{1,30}")
_NUMBER: Final = re.compile(r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?")


@frozen
class Option:
    """A setting that a bot offers. Its `kind` follows from the other fields.

    `default` is a bool, an int, a float or a string, or None for a button. `min` and `max` limit a number,
    and `choices` limits a string.
    """

    name: str
    default: OptionValue | None
    min: float | None = None
    max: float | None = None
    choices: tuple[str, ...] = ()

    @property
    def kind(self) -> OptionKind:
        """The word after `type` in its declaration. A float as default or as a bound makes it `float`."""
        if self.default is None:
            return "button"
        if isinstance(self.default, bool):
            return "check"
        if isinstance(self.default, str):
            return "combo" if self.choices else "string"
        has_float = any(isinstance(number, float) for number in (self.default, self.min, self.max))
        return "float" if has_float else "spin"

    def line(self) -> str:
        """Return the `option` line that declares it, without a line end."""
        words = [f"option name {self.name} type {self.kind}"]
        if self.default is not None:
            words.append(f"default {option_text(self.default) or _EMPTY}")
        if self.kind in ("spin", "float"):
            bounds = {"min": self.min, "max": self.max}
            words += [f"{key} {option_text(bound)}" for key, bound in bounds.items() if bound is not None]
        if self.kind == "combo":
            words += [f"var {choice or _EMPTY}" for choice in self.choices]
        return " ".join(words)

    def read(self, value: str) -> OptionValue:
        """Return `value` as this option's type; for a button, whether it is pressed.

        The message of the ValueError says what would fit, such as "at most 9".
        """
        match self.kind:
            case "button" if not value:
                return True
            case "check" | "button":
                if value.lower() not in ("true", "false"):
                    raise ValueError("true or false")
                return value.lower() == "true"
            case "spin":
                return self._within_bounds(_whole_number(value), "a whole number")
            case "float":
                return self._within_bounds(_number(value), "a number, such as 0.5")
            case "combo":
                return self._choice(value)
        return value

    def _within_bounds(self, number: float | None, expected: str) -> float:
        if number is None:
            raise ValueError(expected)
        if self.min is not None and number < self.min:
            raise ValueError(f"at least {option_text(self.min)}")
        if self.max is not None and number > self.max:
            raise ValueError(f"at most {option_text(self.max)}")
        return number

    def _choice(self, value: str) -> str:
        if value in self.choices:
            return value
        for choice in self.choices:
            if choice.lower() == value.lower():
                return choice
        raise ValueError(f"one of {', '.join(self.choices)}")


def option_text(value: OptionValue) -> str:
    """Return `value` as the protocol writes it: `true`, `3`, `0.5`, and `1` for 1.0."""
    if isinstance(value, bool):
        return str(value).lower()
    return repr(float(value)).removesuffix(".0") if isinstance(value, float) else str(value)


def setoption_lines(settings: Mapping[str, str], declared: Mapping[str, Option]) -> bytes:
    """Return the `setoption` lines for `settings`, in order. `declared` is keyed by name in lower case."""
    lines = []
    for name, value in settings.items():
        option = declared.get(name.lower())
        if option is None or option.kind != "button":
            lines.append(f"setoption name {name} value {value}\n")
        elif value.lower() != "false":
            lines.append(f"setoption name {name}\n")
    return "".join(lines).encode()


@frozen
class Declaration:
    """The parts of an `option` line as they were written. A missing part is empty or None."""

    name: str
    kind: str
    default: str | None = None
    min: str | None = None
    max: str | None = None
    choices: tuple[str, ...] = ()


def split_declaration(text: str) -> Declaration:
    """Split the words after `option` into their parts. A value may itself be a keyword, as in `var max`."""
    words = text.split()
    lower = [word.lower() for word in words]
    if "name" not in lower:
        return Declaration("", "")
    start = lower.index("name") + 1
    # A name may hold the word `type`, so the name ends at the one that a known kind follows.
    ends = [index for index in range(start + 1, len(words) - 1) if lower[index] == "type"]
    end = next((index for index in ends if lower[index + 1] in OPTION_KINDS), ends[0] if ends else None)
    if end is None:
        return Declaration(" ".join(words[start:]), "")
    name, kind, rest = " ".join(words[start:end]), lower[end + 1], words[end + 2 :]
    keys = {"spin": ("min", "max"), "float": ("min", "max"), "combo": ("var",)}.get(kind, ())
    fields = _fields(rest, keys)
    values = dict(fields)
    choices = tuple(value for key, value in fields if key == "var")
    return Declaration(name, kind, values.get("default"), values.get("min"), values.get("max"), choices)


def parse_option(text: str) -> Option | None:
    """Return the option that the words after `option` declare, or None if they give no name."""
    parts = split_declaration(text)
    name, default, low, high = parts.name, parts.default or "", parts.min or "", parts.max or ""
    if not name:
        return None
    match parts.kind:
        case "button":
            return Option(name, None)
        case "check":
            return Option(name, default.lower() == "true")
        case "spin":
            return Option(name, _whole_number(default) or 0, _whole_number(low), _whole_number(high))
        case "float":
            return Option(name, _number(default) or 0.0, _number(low), _number(high))
    return Option(name, default, choices=parts.choices)


def _fields(words: Sequence[str], keys: Sequence[str]) -> list[tuple[str, str]]:
    """Each key with its value. `default` is a key once, and each of `keys` any number of times."""
    fields: list[tuple[str, list[str]]] = []
    open_keys = {"default", *keys}
    for word, following in zip(words, [*words[1:], ""], strict=False):
        key = word.lower()
        if fields and not fields[-1][1]:
            # The word after a key is its value, except that `default var a` has an empty default.
            is_key = fields[-1][0] == "default" and key in keys and following.lower() not in ("", *keys)
        else:
            is_key = key in open_keys and (bool(following) or key == "default")
        if is_key:
            fields.append((key, []))
            open_keys -= {key} & {"default"}
        elif fields:
            fields[-1][1].append(word)
    return [(key, "" if value == [_EMPTY] else " ".join(value)) for key, value in fields]


def _whole_number(text: str) -> int | None:
    return int(text) if _WHOLE_NUMBER.fullmatch(text) else None


def _number(text: str) -> float | None:
    return float(text) if _NUMBER.fullmatch(text) and math.isfinite(float(text)) else None


def read_declaration(text: str) -> Option:
    """Like `parse_option`, but raise ValueError for a fault that would make the referee misread the line."""
    parts, option = split_declaration(text), parse_option(text)
    if not option or not parts.kind or text.split()[0].lower() != "name":
        raise ValueError("it needs `name` and `type`, in that order")
    if parts.kind not in OPTION_KINDS:
        raise ValueError(f"its type must be one of {', '.join(OPTION_KINDS)}")
    if "value" in option.name.lower().split():
        raise ValueError("its name must not hold the word `value`, which `setoption` uses")
    if parts.kind == "button":
        return option
    if parts.default is None:
        raise ValueError("it needs a `default`")
    if parts.kind == "combo" and not option.choices:
        raise ValueError("it needs a `var` for each choice")
    unbounded = evolve(option, min=None, max=None)
    for key, value, reader in (
        ("min", parts.min, unbounded),
        ("max", parts.max, unbounded),
        ("default", parts.default, option),
    ):
        try:
            if value is not None:
                reader.read(value)
        except ValueError as expected:
            raise ValueError(f"its {key} must be {expected}") from None
    return option

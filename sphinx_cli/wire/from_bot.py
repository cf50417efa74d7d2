"""The lines that a bot writes, read as leniently as the protocol promises."""

import re
from collections.abc import Iterator

from attrs import frozen

_OPTION_KEYS = ("name", "type", "default", "min", "max", "var")
_BLANKS = re.compile(r"[ \t]+")


def decode_line(line: bytes) -> str:
    return line.decode(errors="replace").lstrip("\ufeff \t\r").rstrip(" \t\r\n")


def split_keyword(text: str) -> tuple[str, str]:
    """The first word in lower case, and the rest as it was written."""
    keyword, *rest = _BLANKS.split(text, maxsplit=1)
    return keyword.lower(), "".join(rest)


@frozen
class Option:
    """A setting that a bot offers. Its type follows from `default` and `choices`."""

    name: str
    default: bool | int | str
    min: int | None = None
    max: int | None = None
    choices: tuple[str, ...] = ()

    def line(self) -> str:
        if isinstance(self.default, bool):
            details = f"check default {str(self.default).lower()}"
        elif isinstance(self.default, int):
            bounds = {"min": self.min, "max": self.max}
            details = f"spin default {self.default}"
            details += "".join(f" {key} {bound}" for key, bound in bounds.items() if bound is not None)
        elif self.choices:
            details = f"combo default {self.default}" + "".join(f" var {choice}" for choice in self.choices)
        else:
            details = f"string default {self.default or '<empty>'}"
        return f"option name {self.name} type {details}"

    def read(self, value: str) -> bool | int | str:
        """`value` as this option's type. The ValueError says what would fit."""
        if isinstance(self.default, bool):
            if value.lower() not in ("true", "false"):
                raise ValueError("true or false")
            return value.lower() == "true"
        if isinstance(self.default, int):
            number = _integer(value)
            if number is None:
                raise ValueError("a whole number")
            if self.min is not None and number < self.min:
                raise ValueError(f"at least {self.min}")
            if self.max is not None and number > self.max:
                raise ValueError(f"at most {self.max}")
            return number
        if not self.choices:
            return value
        for choice in self.choices:
            if choice.lower() == value.lower():
                return choice
        raise ValueError(f"one of {', '.join(self.choices)}")


def parse_option(text: str) -> Option | None:
    """The option that the words after `option` declare, if they name one."""
    fields = list(_option_fields(text))
    value = dict(fields)
    name, kind, default = value.get("name"), value.get("type", "").lower(), value.get("default", "")
    if not name:
        return None
    if kind == "check":
        return Option(name, default.lower() == "true")
    if kind == "spin":
        low, high = _integer(value.get("min", "")), _integer(value.get("max", ""))
        return Option(name, _integer(default) or 0, low, high)
    choices = tuple(words for key, words in fields if key == "var" and kind == "combo")
    return Option(name, "" if default == "<empty>" else default, choices=choices)


def _option_fields(text: str) -> Iterator[tuple[str, str]]:
    key, words = "", list[str]()
    for word in text.split():
        # A name may hold words such as `max`; only `type` ends it.
        if word.lower() in (("type",) if key == "name" else _OPTION_KEYS):
            yield key, " ".join(words)
            key, words = word.lower(), []
        else:
            words.append(word)
    yield key, " ".join(words)


def _integer(text: str) -> int | None:
    return int(text) if re.fullmatch(r"[+-]?[0-9]{1,30}", text) else None

"""The faults in an `option` line that the referee forgives, but that make it misread the option."""

import re

from sphinx_cli.wire.from_bot import Option, parse_option

_SHAPE = re.compile(r"name\s+\S.*?\s+type\s+(\S+)(?:.*?\sdefault\b\s*(\S*))?", re.IGNORECASE)
_TYPES = ("check", "spin", "combo", "string")


def read_declaration(text: str) -> Option:
    """The option that the words after `option` declare. The ValueError says what is wrong with them."""
    shape, option = _SHAPE.match(text), parse_option(text)
    if not shape or not option:
        raise ValueError("it needs `name` and `type`, in that order")
    kind, default = shape[1].lower(), shape[2]
    if kind not in _TYPES:
        raise ValueError(f"its type must be one of {', '.join(_TYPES)}")
    if "value" in option.name.lower().split():
        raise ValueError("its name must not hold the word `value`, which `setoption` uses")
    if default is None:
        raise ValueError("it needs a `default`")
    if kind == "combo" and not option.choices:
        raise ValueError("it needs a `var` for each choice")
    try:
        option.read(option.default if isinstance(option.default, str) else default)
    except ValueError as expected:
        raise ValueError(f"its default must be {expected}") from None
    return option


def default_text(option: Option) -> str:
    return str(option.default).lower() if isinstance(option.default, bool) else str(option.default)

"""Finds the faults in an `option` line that the referee accepts, but that make it misread the option."""

from attrs import evolve

from sphinx_cli.wire.options import OPTION_KINDS, Option, parse_option, split_declaration


def read_declaration(text: str) -> Option:
    """Return the option that the words after `option` declare. The ValueError says what is wrong."""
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

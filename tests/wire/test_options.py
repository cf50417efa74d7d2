"""Options are declared, read back and set as the protocol page says."""

import pytest

from sphinx_cli.wire.options import Option, parse_option, setoption_lines


@pytest.mark.parametrize(
    ("option", "words"),
    [
        (Option("X", 0.5, 0, 1), "X type float default 0.5 min 0 max 1"),
        (Option("X", 1, 0.5, 2.0), "X type float default 1 min 0.5 max 2"),
        (Option("X", -1e-07), "X type float default -1e-07"),
        (Option("Max Depth", 3, 1, 9), "Max Depth type spin default 3 min 1 max 9"),
        (Option("Play Type", True), "Play Type type check default true"),
        (Option("type", ""), "type type string default <empty>"),
        (Option("Motto", "my name is max"), "Motto type string default my name is max"),
        (Option("Clear Hash", None), "Clear Hash type button"),
        (Option("S", "Default", choices=("Default", "B")), "S type combo default Default var Default var B"),
        (Option("S", "max", choices=("min", "max")), "S type combo default max var min var max"),
        (Option("S", "var", choices=("std", "var")), "S type combo default var var std var var"),
        (Option("S", "a", choices=("a", "by name")), "S type combo default a var a var by name"),
    ],
)
def test_a_declaration_is_read_back_as_it_was_made(option, words):
    assert option.line() == f"option name {words}"
    assert parse_option(f"name {words}") == option


def test_parts_may_be_empty_or_in_another_order():
    assert parse_option("name S type combo default var a var b") == Option("S", "", choices=("a", "b"))
    assert parse_option("name S TYPE Combo var a var b default b") == Option("S", "b", choices=("a", "b"))
    assert parse_option("name N type spin max 9 min 1 default 2") == Option("N", 2, 1, 9)


def test_a_float_arrives_as_a_float_within_its_bounds():
    option = Option("X", 0.5, 0, 1)
    assert [repr(option.read(text)) for text in ("1", ".25", "1e-3")] == ["1.0", "0.25", "0.001"]
    for text, expected in {
        "1.5": "at most 1$",
        "0,5": "a number",
        "nan": "a number",
        "1e999": "a number",
    }.items():
        with pytest.raises(ValueError, match=expected):
            option.read(text)


def test_a_button_is_pressed_without_a_value():
    declared = {name: Option(name, None) for name in "abc"}
    lines = setoption_lines({"A": "", "b": "true", "c": "false", "d": ""}, declared)
    assert lines == b"setoption name A\nsetoption name b\nsetoption name d value \n"

"""Reads a TOML file into an attrs class, however a person spelt its keys and values."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from decimal import Decimal
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin

import attrs
import cattrs
from cattrs.cols import mapping_structure_factory
from cattrs.errors import ClassValidationError, IterableValidationError, IterableValidationNote
from cattrs.gen import make_dict_structure_fn

from sphinx_cli.errors import InputError
from sphinx_cli.files.toml_text import TypedNumber, read_table
from sphinx_cli.text import printable, shorten, suggestion

Shape = TypeVar("Shape")

_MOST_PROBLEMS = 10
_LARGEST_NUMBER = 10**18
_DECIMAL = re.compile(r"[+-]?(\d{1,30}(\.\d{0,30})?|\.\d{1,30})([eE][+-]?\d{1,3})?")
_THOUSANDS_DOT = re.compile(r"[+-]?[1-9]\d{0,2}(\.\d{3})+")


def read_toml(path: str | PathLike[str], shape: type[Shape]) -> Shape:
    """Return the file as an instance of `shape`. An InputError names the file, and the key or line."""
    table, shown = read_table(Path(path)), printable(str(path))
    if not table:
        raise InputError(f"{shown} is empty: it sets nothing. Was it saved?")
    try:
        return converter.structure(table, shape)
    except (cattrs.BaseValidationError, ValueError) as error:
        problems = islice(_problems(error, ""), _MOST_PROBLEMS)
        raise InputError("\n".join(f"{shown}: {problem}" for problem in problems)) from None


def quoted(value: object) -> str:
    """Return a value from a file as a message shows it: short, and with text in quotation marks."""
    if isinstance(value, str):
        return shorten(f"'{printable(value[:100])}'", 60)
    return shorten(printable(str(value).lower() if isinstance(value, bool) else str(value)), 60)


def _clean_key(key: str) -> str:
    return re.sub(r"[-\s]+", "_", unicodedata.normalize("NFKC", key[:100]).strip().lower())


def _problems(error: BaseException, key: str) -> Iterator[str]:
    if isinstance(error, ClassValidationError):
        keyed, others = error.group_exceptions()
        for inner, attribute in keyed:
            yield from _problems(inner, f"{key}.{attribute.name}".lstrip("."))
    elif isinstance(error, IterableValidationError):
        indexed, others = error.group_exceptions()
        for inner, item in indexed:
            place = (
                f"[{item.index + 1}]"
                if isinstance(item.index, int)
                else f".{shorten(printable(str(item.index)), 60)}"
            )
            yield from _problems(inner, key + place)
    else:
        others = []
        yield f"{key}: {error}" if key else str(error)
    for inner in others:
        yield from _problems(inner, key)


def whole_number(value: object, _type: object = int) -> int:
    """Return `value` as an int. It may be quoted, or be written as `12.0` or `1e3`. Raises ValueError."""
    if isinstance(value, str | TypedNumber) and _THOUSANDS_DOT.fullmatch(text := text_of(value).strip()):
        raise ValueError(
            f"{quoted(value)} is ambiguous: the dot may separate thousands or decimals. "
            f"Write digits alone, such as {shorten(text.replace('.', ''), 30)}."
        )
    number = _decimal(value)
    if number is None or number != number.to_integral_value():
        raise ValueError(f"{quoted(value)} is not a whole number. Write digits alone, such as 12.")
    return int(number)


def _number(value: object, _type: object) -> float:
    if (number := _decimal(value)) is None:
        raise ValueError(f"{quoted(value)} is not a number. Write one such as 2.5.")
    return float(number)


def _decimal(value: object) -> Decimal | None:
    if type(value) is int:
        number = Decimal(value)
    elif isinstance(value, str | TypedNumber) and _DECIMAL.fullmatch(text := text_of(value).strip()):
        number = Decimal(text)
    else:
        return None
    if abs(number) >= _LARGEST_NUMBER:
        raise ValueError(f"{quoted(value)} is outside the limits. Use a smaller number.")
    return number


def _flag(value: object, _type: object) -> bool:
    word = str(value).strip().lower()
    if word in ("true", "yes", "on", "1", "false", "no", "off", "0"):
        return word in ("true", "yes", "on", "1")
    raise ValueError(f"{quoted(value)} is neither true nor false. Write one of those.")


def text_of(value: object, _type: object = str) -> str:
    """Return `value` as text. A decimal number stays as it was typed. Raises ValueError."""
    if isinstance(value, int):
        return str(value).lower()
    if isinstance(value, TypedNumber):
        return value.text.replace("_", "")
    if not isinstance(value, str):
        raise ValueError(f'{quoted(value)} is not text. Write one value in "quotes".')
    if "\0" in value:
        raise ValueError("the text holds a NUL character. Remove it.")
    return value


def _expect(kind: type, wanted: str, structure: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def checked(value: object, target: object) -> Any:
        if not isinstance(value, kind):
            raise ValueError(f"{quoted(value)} is not {wanted}.")
        return structure(value, target)

    return checked


def _table_hook(shape: Any) -> Callable[[Any, Any], Any]:
    structure = make_dict_structure_fn(shape, converter)
    fields = attrs.fields(shape)
    names = [field.name for field in fields]
    # A class may know better than the nearest spelling what is wrong with some keys.
    advice: dict[str, str] = shape.misplaced_keys() if hasattr(shape, "misplaced_keys") else {}

    def with_clean_keys(table: Mapping[str, object], target: object) -> Any:
        clean: dict[str, object] = {}
        for key, value in table.items():
            name = _clean_key(key)
            if name not in names:
                raise ValueError(f"unknown key {quoted(key)}. {advice.get(name) or suggestion(name, names)}")
            if name in clean:
                raise ValueError(f"the key '{name}' is given twice. Remove one.")
            clean[name] = value
        for field in fields:
            if field.default is attrs.NOTHING and field.name not in clean:
                raise ValueError(f"the key '{field.name}' is missing. Add it.")
        return structure(clean, target)

    return _expect(dict, "a table. Write [name] with keys under it, or { key = value }", with_clean_keys)


def _list_hook(shape: Any) -> Callable[[Any, Any], Any]:
    [item_shape] = get_args(shape)

    def structure(values: list[object], _target: object) -> list[object]:
        """Unlike the hook of cattrs, this stops once it has as many problems as are shown."""
        items, errors = [], list[Exception]()
        for index, value in enumerate(values):
            try:
                items.append(converter.structure(value, item_shape))
            except (cattrs.BaseValidationError, ValueError) as error:
                error.add_note(IterableValidationNote("in a list", index, item_shape))
                errors.append(error)
                if len(errors) == _MOST_PROBLEMS:
                    break
        if errors:
            raise IterableValidationError("in a list", errors, shape)
        return items

    fix = "Start each entry with a line such as [[bots]]" if attrs.has(item_shape) else "Use [brackets]"
    return _expect(list, f"a list. {fix}", structure)


def _mapping_hook(shape: Any) -> Callable[[Any, Any], Any]:
    return _expect(dict, "a table. Write { key = value }", mapping_structure_factory(shape, converter))


def _is_generic(origin: object) -> Callable[[Any], bool]:
    return lambda shape: get_origin(shape) is origin


converter = cattrs.Converter()
converter.register_structure_hook(int, whole_number)
converter.register_structure_hook(float, _number)
converter.register_structure_hook(bool, _flag)
converter.register_structure_hook(str, text_of)
converter.register_structure_hook_factory(attrs.has, _table_hook)
converter.register_structure_hook_factory(_is_generic(list), _list_hook)
converter.register_structure_hook_factory(_is_generic(dict), _mapping_hook)

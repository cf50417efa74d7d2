"""Reads a TOML file into an attrs class, however an editor saved it or a person spelt it."""

import codecs
import math
import re
import tomllib
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin

import attrs
import cattrs
from cattrs.cols import mapping_structure_factory
from cattrs.errors import ClassValidationError, IterableValidationError
from cattrs.gen import make_dict_structure_fn

from sphinx_cli import limits
from sphinx_cli.errors import InputError
from sphinx_cli.text import printable, shorten, suggestion

Shape = TypeVar("Shape")

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# tomllib takes quadratic time over a dotted key, so one that is far too deep is refused unread.
_DOTS_IN_A_LINE = 200
_MOST_PROBLEMS = 10
_ODD_SPACES = {0xA0: " ", 0x202F: " ", 0x200B: ""}


def read_toml(path: str | PathLike[str], shape: type[Shape]) -> Shape:
    """Every fault is an InputError that names the file, and the key or line."""
    table = _parse(_decode(_read(Path(path))), path)
    if not table:
        raise InputError(f"{path} is empty: it sets nothing. Was it saved?")
    try:
        return converter.structure(table, shape)
    except (cattrs.BaseValidationError, ValueError) as error:
        problems = [f"{path}: {problem}" for problem in _problems(error, "")]
        raise InputError("\n".join(problems[:_MOST_PROBLEMS])) from None


def quoted(value: object) -> str:
    shown = str(value).lower() if isinstance(value, bool) else repr(value)
    return shorten(printable(shown), 60)


def _read(path: Path) -> bytes:
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a TOML file.")
        with path.open("rb") as file:
            data = file.read(limits.FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    if len(data) > limits.FILE_BYTES:
        raise InputError(f"{path} is larger than the limit of 1 MiB. Is it the right file?")
    return data


def _decode(data: bytes) -> str:
    encodings = [encoding for mark, encoding in _BYTE_ORDER_MARKS if data.startswith(mark)]
    if data.count(0) > len(data) // 4:
        encodings.append("utf-16-le" if data[1::2].count(0) > data[::2].count(0) else "utf-16-be")
    for encoding in (*encodings, "utf-8", "cp1252"):
        try:
            text = data.decode(encoding)
            break
        except UnicodeDecodeError:
            continue
    else:
        text = data.decode("latin-1")
    return re.sub(r"\r+\n|\r", "\n", text.lstrip("\ufeff").rstrip("\x1a"))


def _parse(text: str, path: object) -> dict[str, Any]:
    too_deep = InputError(f"{path}: values are nested deeper than the limit of {limits.FILE_NESTING} levels.")
    lines = text.split("\n")
    for number, line in enumerate(lines, 1):
        if line.count(".") > _DOTS_IN_A_LINE and not line.lstrip().startswith("#"):
            raise InputError(
                f"{path}: line {number} has more than the limit of {_DOTS_IN_A_LINE} dots, as if its keys "
                "were nested deeper than is allowed. Split it, or move the data to a file of its own."
            )
    try:
        table = tomllib.loads(text)
    except RecursionError:
        raise too_deep from None
    except tomllib.TOMLDecodeError as error:
        # Text pasted from a web page. Only tried on failure, as these are legal within a string.
        if (plain := text.translate(_ODD_SPACES)) != text:
            return _parse(plain, path)
        raise InputError(f"{path} is not valid TOML: {error}{_syntax_help(str(error), lines)}") from None
    except ValueError:
        raise InputError(f"{path} holds a number with thousands of digits. Use a smaller one.") from None
    if _deeper_than(table, limits.FILE_NESTING):
        raise too_deep
    return table


def _syntax_help(message: str, lines: list[str]) -> str:
    place = re.search(r"line (\d+)", message)
    if not place:
        return ". Look for a bracket or a quotation mark that is not closed."
    line = lines[min(int(place[1]), len(lines)) - 1]
    if re.search("[“”‘’„]", line):
        mend = 'Use straight quotation marks (").'
    elif "\\" in line:
        mend = "Write paths with / or between 'single quotes'."
    elif "overwrite" in message or "twice" in message:
        mend = "Give each key and table once; each bot starts with [[bots]], in double brackets."
    else:
        mend = 'Write key = value, with text in "quotes" and true or false in lower case.'
    return f"\n    {shorten(printable(line.strip()), 100)}\n{mend}"


def _deeper_than(value: object, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    inner = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_deeper_than(item, levels - 1) for item in inner)


def _problems(error: BaseException, key: str) -> Iterator[str]:
    if isinstance(error, ClassValidationError):
        keyed, others = error.group_exceptions()
        for inner, attribute in keyed:
            yield from _problems(inner, f"{key}.{attribute.name}".lstrip("."))
    elif isinstance(error, IterableValidationError):
        indexed, others = error.group_exceptions()
        for inner, item in indexed:
            place = f"[{item.index + 1}]" if isinstance(item.index, int) else f".{printable(str(item.index))}"
            yield from _problems(inner, key + place)
    else:
        others = []
        yield f"{key}: {error}" if key else str(error)
    for inner in others:
        yield from _problems(inner, key)


def whole_number(value: object, _type: object = int) -> int:
    if isinstance(value, str) and re.fullmatch(r"[+-]?\d{1,30}(\.0)?", value.strip()):
        return int(value.strip().removesuffix(".0"))
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if type(value) is int:
        return value
    raise ValueError(f"{quoted(value)} is not a whole number. Write digits alone, such as 12.")


def _number(value: object, _type: object) -> float:
    if isinstance(value, str) and re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)", value.strip()):
        value = float(value)
    if isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e18:
        return float(value)
    raise ValueError(f"{quoted(value)} is not a number. Write one such as 2.5.")


def _flag(value: object, _type: object) -> bool:
    word = str(value).strip().lower()
    if word in ("true", "yes", "on", "1", "false", "no", "off", "0"):
        return word in ("true", "yes", "on", "1")
    raise ValueError(f"{quoted(value)} is neither true nor false. Write one of those.")


def text_of(value: object, _type: object = str) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
        return str(value)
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
            name = re.sub(r"[-\s]+", "_", unicodedata.normalize("NFKC", key).strip().lower())
            if name not in names:
                mend = advice.get(name) or suggestion(name[:100], names)
                raise ValueError(f"unknown key {quoted(key)}. {mend}")
            if name in clean:
                raise ValueError(f"the key '{name}' is given twice. Remove one.")
            clean[name] = value
        for field in fields:
            if field.default is attrs.NOTHING and field.name not in clean:
                raise ValueError(f"the key '{field.name}' is missing. Add it.")
        return structure(clean, target)

    return _expect(dict, "a table. Write [name] with keys under it, or { key = value }", with_clean_keys)


def _list_hook(shape: Any) -> Callable[[Any, Any], Any]:
    items: Any = tuple[get_args(shape)[0], ...]  # type: ignore[misc]
    mend = (
        "Start each entry with a line such as [[bots]]" if attrs.has(get_args(shape)[0]) else "Use [brackets]"
    )
    return _expect(list, f"a list. {mend}", lambda value, _: [*converter.structure(value, items)])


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

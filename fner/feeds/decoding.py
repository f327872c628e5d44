"""JSON and text as producers really write them."""

import json
import re
from typing import Any

import msgspec

from fner.errors import ArticleError
from fner.feeds.limits import JSON_DEPTH, too_deep

# Three times slower than msgspec, but it reads what loose producers send: NaN for a missing value, a raw tab in a
# string, and half of an emoji that was cut in two.
_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda _: None)
_CONTAINERS = {dict, list}
_BETWEEN_VALUES = re.compile(r"[\s,\ufeff]*")
_SURROGATE = re.compile("[\ud800-\udfff]")


def next_value(text: str, position: int = 0) -> int:
    """Where the next JSON value begins, or the length of `text`."""
    gap = _BETWEEN_VALUES.match(text, position)
    return gap.end() if gap else position


def decode_value(text: str, position: int = 0) -> tuple[Any, int]:
    """The JSON value at `position`, and where the next one begins."""
    try:
        value, end = _DECODER.raw_decode(text, position)
    except RecursionError:
        raise too_deep("the JSON", JSON_DEPTH) from None
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}" if error.lineno > 1 else f"column {error.colno}"
        raise ArticleError("invalid_json", f"not valid JSON: {error.msg.removesuffix(' at')} at {place}") from None
    except ValueError:
        raise ArticleError("invalid_json", "not valid JSON: a number has thousands of digits") from None
    _check_depth(value)
    return value, next_value(text, end)


def decode_json(data: bytes) -> Any:
    """`data` as one JSON value."""
    try:
        value = msgspec.json.decode(data)
    except (ValueError, RecursionError):
        text = decode_utf8(data)
        value, end = decode_value(text, next_value(text))
        if end < len(text):
            cause = f"not valid JSON: more follows the first value, at character {end + 1:,}"
            raise ArticleError("invalid_json", cause) from None
    _check_depth(value)
    return value


def decode_utf8(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        cause = f"not UTF-8: byte {error.start + 1:,} is {data[error.start]:#04x}"
        raise ArticleError("invalid_encoding", f"{cause}; send UTF-8, or give a file's --encoding") from None


def well_formed(text: str) -> str:
    """Replaces each half of a surrogate pair, which no output could encode, with U+FFFD."""
    if not text.isascii():
        try:
            text.encode("utf-16")  # several times quicker than UTF-8, or than a search
        except UnicodeEncodeError:
            return _SURROGATE.sub("\ufffd", text)
    return text


def single_spaced(text: str) -> str:
    """With one space for each run of white space, and none at the ends. Most prose need not be split for that."""
    text = text.replace("\n\n", " ").strip()
    return text if text.isprintable() and "  " not in text else " ".join(text.split())


def well_formed_json(value: object) -> Any:
    """A copy of `value` that any JSON encoder can write."""
    return decode_value(well_formed(json.dumps(value, ensure_ascii=False, default=str)))[0]


def _check_depth(value: object) -> None:
    level: list[Any] = [value] if type(value) in _CONTAINERS else []
    for _ in range(JSON_DEPTH):
        level = [
            inner
            for outer in level
            for inner in (outer.values() if type(outer) is dict else outer)
            if type(inner) in _CONTAINERS
        ]
        if not level:
            return
    raise too_deep("the JSON", JSON_DEPTH)

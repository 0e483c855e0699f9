"""What one raw value means as a number, a time, a length or a text.

These functions are the definition. `columns` gives the same answers, many at a time.
"""

import re
import reprlib
from collections.abc import Mapping
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from math import isnan, nan
from typing import Any
from unicodedata import normalize

import numpy as np

_ABSENT_WORDS = ("", "-", "null", "none", "na", "n/a", "\\n")
_WORDS = {**dict.fromkeys(_ABSENT_WORDS, nan), "true": 1.0, "false": 0.0}
NUMBER_WORDS: dict[object, float] = {
    None: nan,
    **{case(word): _WORDS[word] for word in _WORDS for case in (str.lower, str.upper, str.title)},
}

EPOCH_UNITS = ((1e11, 1e3), (1e14, 1e6), (1e17, 1e9))
"""From each size up, an epoch time counts this many to the second. 1e11 ms was in 1973."""
EARLIEST = datetime.min.replace(tzinfo=UTC).timestamp()
LATEST = datetime(9999, 12, 31, 23, 59, 59, tzinfo=UTC).timestamp()

_CONTAINERS = (list, tuple, Mapping, set, np.ndarray)
_ISO_START = re.compile(r"\s*[0-9]{4}(-|[0-9]{4}[Tt])")
_DECIMAL = re.compile(r"-?(0|[1-9][0-9]*)\.[0-9]+")
_SCIENTIFIC = re.compile(r"-?[1-9](\.[0-9]+)?[eE][+-][0-9]{1,3}")


class BadValueError(ValueError):
    """A value that is present but is not what its field should hold."""

    def __init__(self, value: object, expected: str) -> None:
        super().__init__(f"expected {expected}, got {_described(value)}")


def as_number(value: Any) -> float:
    """NaN if absent.

    >>> [as_number(value) for value in (3, "2.5", True, "false", "", None)]
    [3.0, 2.5, 1.0, 0.0, nan, nan]
    """
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        if isinstance(value, timedelta):
            return value.total_seconds()
        word = value.strip().lower() if isinstance(value, str) else value
        if isinstance(word, str | None) and word in NUMBER_WORDS:
            return NUMBER_WORDS[word]
        raise BadValueError(value, "a number") from None


def as_time(value: object) -> float:
    """Epoch seconds, NaN if absent. A time that names no zone is in UTC.

    >>> {as_time(value) for value in ("2024-01-01T01:00:00+01:00", 1704067200, "1704067200000")}
    {1704067200.0}
    """
    try:
        seconds = _epoch_seconds(value)
        if isnan(seconds) or EARLIEST <= seconds <= LATEST:
            return seconds
    except (ValueError, OverflowError):
        pass
    raise BadValueError(value, "a time in ISO 8601 or since the epoch")


def as_length(value: object) -> float:
    """The elements of an array or object, or the characters of anything else. NaN if absent."""
    if isinstance(value, _CONTAINERS):
        return len(value)
    return len(value if isinstance(value, str | bytes) else as_text(value) or "") or nan


def as_text(value: object) -> str | None:
    """The one spelling of a key or category. None if absent.

    >>> [as_text(value) for value in (80, 80.0, "80", "80.0", "007", "TRUE", " ")]
    ['80', '80', '80', '80', '007', 'true', None]
    """
    match value:
        case str():
            return _respelled(normalize("NFC", value.strip()))
        case None:
            return None
        case float() | np.floating():
            return _float_text(float(value))
        case bytes():
            return as_text(value.decode(errors="backslashreplace"))
        case Decimal():
            return as_text(f"{value:f}") if value.is_finite() else _float_text(float(value))
        case date():
            return value.isoformat()
    if isinstance(value, _CONTAINERS):
        raise BadValueError(value, "a single value")
    return as_text(str(value))


def _epoch_seconds(value: object) -> float:
    if isinstance(value, str) and _ISO_START.match(value):
        value = datetime.fromisoformat(value.strip().upper().removesuffix(" UTC"))
    if isinstance(value, datetime):
        return (value if value.tzinfo else value.replace(tzinfo=UTC)).timestamp()
    if isinstance(value, (date, np.datetime64)):
        return _epoch_seconds(str(value))
    count = as_number(value)
    for size, unit in reversed(EPOCH_UNITS):
        if abs(count) >= size:
            return count / unit
    return count


def _respelled(text: str) -> str | None:
    if _DECIMAL.fullmatch(text):
        # Trimmed as text: a detour through a float would damage a long id.
        text = text.rstrip("0").removesuffix(".")
    elif _SCIENTIFIC.fullmatch(text):
        return _float_text(float(text))
    elif text.lower() in ("true", "false"):
        return text.lower()
    return "0" if text == "-0" else text or None


def _float_text(number: float) -> str | None:
    if isnan(number):
        return None
    return str(int(number)) if number.is_integer() else np.format_float_positional(number)


def _described(value: object) -> str:
    if isinstance(value, _CONTAINERS):
        return "an object" if isinstance(value, Mapping) else "an array"
    if isinstance(value, int) and value.bit_length() > 1024:
        return "a number that is too large"
    return reprlib.repr(value)

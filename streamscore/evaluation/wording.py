"""Figures as people read them, the same in the terminal and in the report."""

from datetime import UTC, datetime, timedelta
from math import ceil, log10

from streamscore.evaluation.timeline import DAY, HOUR, MINUTE, Axis
from streamscore.events.values import EARLIEST, LATEST

NOTHING = "\N{EN DASH}"


def number(value: float | str | None) -> str:
    """
    >>> [number(value) for value in (54540.2, 0.012345, 3.0, 2e30, "eu")]
    ['54,540', '0.0123', '3', '2e+30', 'eu']
    """
    if value is None or isinstance(value, str):
        return value or NOTHING
    return f"{value:,.0f}" if 100 <= abs(value) < 1e12 else f"{value:.3g}"


def percent(share: float | None) -> str:
    """Never 100% or 0% for what is only close.

    >>> [percent(share) for share in (0.5, 0.00123, 0.99996, 1, 0.000002)]
    ['50%', '0.123%', '99.996%', '100%', '0.0002%']
    """
    return NOTHING if share is None else f"{decimal(share * 100, below=100)}%"


def decimal(value: float | None, below: float = 1) -> str:
    """Three significant digits, and as many more as set it apart from the top of its scale.

    >>> [decimal(value) for value in (0.9, 0.9995, 0.99998712)]
    ['0.9', '0.9995', '0.99999']
    """
    if value is None:
        return NOTHING
    places = 2 - int(log10(value) // 1) if value > 0 else 0
    if below - value > 0:
        places = max(places, ceil(-log10(below - value) - 1e-6))
    text = f"{value:.{min(places, 9)}f}"
    return text.rstrip("0").removesuffix(".") if "." in text else text


def duration(seconds: float) -> str:
    """
    >>> [duration(seconds) for seconds in (0.5, 90, 7200)]
    ['0.5 s', '1.5 min', '2 h']
    """
    for size, unit in ((DAY, "d"), (HOUR, "h"), (MINUTE, "min")):
        if seconds >= size:
            return f"{number(seconds / size)} {unit}"
    return f"{number(seconds)} s"


def place(position: float | datetime, axis: Axis, pattern: str = "%Y-%m-%d %H:%M:%S") -> str:
    """A point on a time line."""
    if isinstance(position, datetime):
        position = position.timestamp()
    if axis == "row":
        return f"{position:,.0f}"
    if axis == "elapsed":
        return str(timedelta(seconds=round(position)))
    return datetime.fromtimestamp(min(max(position, EARLIEST), LATEST), UTC).strftime(pattern)

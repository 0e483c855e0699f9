"""Times that are neither ISO 8601 nor counted from the epoch."""

import re
from datetime import datetime, timedelta

import pyarrow as pa

from streamscore.errors import UserError
from streamscore.events.values import BadValueError, as_time

SPREADSHEET = "spreadsheet"
EPOCH = "epoch"

_DATES = (
    *("%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%m/%d/%y", "%d-%m-%Y", "%m-%d-%Y"),
    *("%d.%m.%Y", "%d.%m.%y", "%Y/%m/%d", "%Y.%m.%d", "%Y-%m-%d"),
    *("%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%d-%b-%y", "%b %d, %Y", "%B %d, %Y", "%d/%b/%Y"),
)
_CLOCKS = (
    *("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p"),
    *(" %H:%M:%S%z", " %H:%M:%S %z", ":%H:%M:%S %z", " @ %H:%M:%S.%f"),
)
_DAY_ZERO = datetime(1899, 12, 30)
_DAY_COUNT = re.compile(r"[345]\d{4}([.,]\d+)?")  # 1982 to 2064
_TRIED = 5
_DIGITS_ONLY = {8: "%Y%m%d", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}
RUN_TOGETHER = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d(\d{4}|\d{6})?")
"""As counts since the epoch, these would lie in the 1970s or after 2500."""


def time_format(cells: list[str], owner: str) -> str | None:
    """The one format that reads the most cells. None if the standard spellings do.

    >>> time_format(["01/02/2024 09:30", "13/02/2024 10:00"], "")
    '%d/%m/%Y %H:%M'
    """
    if cells and all(map(_DAY_COUNT.fullmatch, cells)):
        raise UserError(
            f"{owner}: {cells[0]} could count days, as a spreadsheet does, or seconds. Say which "
            f"in the config: `files: {{time_format: {SPREADSHEET}}}` or `{{time_format: {EPOCH}}}`."
        )
    run_together = list(filter(RUN_TOGETHER.fullmatch, cells))
    if len(run_together) * 2 > len(cells):
        return _DIGITS_ONLY[len(run_together[0])]
    unusual = [cell for cell in cells if not _is_standard(cell)]
    if len(unusual) * 2 <= len(cells):
        return None
    formats = [date + clock for date in _DATES for clock in _CLOCKS]
    tried = unusual[:: len(unusual) // _TRIED + 1]
    readings = {
        spelling: [_parsed(cell, spelling) for cell in unusual]
        for spelling in formats
        if any(_parsed(cell, spelling) for cell in tried)
    }
    ranked = sorted(readings, key=lambda spelling: readings[spelling].count(None))
    if len(ranked) > 1 and readings[ranked[0]].count(None) == readings[ranked[1]].count(None):
        _refuse_rivals(unusual, {spelling: readings[spelling] for spelling in ranked[:2]}, owner)
    return ranked[0] if ranked else None


def standard(column: pa.Array, spelling: str) -> pa.Array:
    """Respell the times in a column of text, and leave all else to be judged as it stands."""
    if spelling == EPOCH:
        return column
    coded = column.dictionary_encode()
    respelled = [_respelled(cell, spelling) for cell in coded.dictionary.to_pylist()]
    return pa.array(respelled, pa.string()).take(coded.indices)


def _respelled(cell: str, spelling: str) -> str:
    # Left as it is, a mistyped 20240132 would pass for a count of seconds.
    is_mistyped = cell.strip().isdigit() and spelling in _DIGITS_ONLY.values()
    return _parsed(cell.strip(), spelling) or (f"{cell} (no date)" if is_mistyped else cell)


def _refuse_rivals(cells: list[str], readings: dict[str, list[str | None]], owner: str) -> None:
    one, other = readings
    for cell, first, second in zip(cells, *readings.values(), strict=True):
        if first and second and first != second:
            raise UserError(
                f"{owner}: {cell} could be {first[:10]} or {second[:10]}. Say which in the config: "
                f'`files: {{time_format: "{one}"}}` or `{{time_format: "{other}"}}`.'
            )


def _is_standard(cell: str) -> bool:
    try:
        as_time(cell)
    except BadValueError:
        return False
    return True


def _parsed(cell: str, spelling: str) -> str | None:
    try:
        if spelling == SPREADSHEET:
            milliseconds = round(float(cell.replace(",", ".")) * 86_400_000)
            return (_DAY_ZERO + timedelta(milliseconds=milliseconds)).isoformat()
        return datetime.strptime(cell, spelling).isoformat()
    except (ValueError, OverflowError, re.error):
        return None

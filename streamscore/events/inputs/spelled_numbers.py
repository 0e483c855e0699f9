"""Decimal commas and thousands separators."""

import re
from collections.abc import Mapping

import pyarrow as pa
import pyarrow.compute as pc

from streamscore.errors import UserError

_OTHER_MARK = {".": ",", ",": "."}
_GAPS = " '\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{RIGHT SINGLE QUOTATION MARK}"
_SIGN = "[-+\N{MINUS SIGN}]?"


def _grouped(separators: str) -> str:
    return f"[1-9][0-9]{{0,2}}(?:[{separators}][0-9]{{3}})+"


def _number(mark: str) -> str:
    whole = f"(?:[0-9]*|{_grouped(_OTHER_MARK[mark] + _GAPS)})"
    return f"^{_SIGN}{whole}(?:[{mark}][0-9]+)?(?:[eE][-+]?[0-9]+)?$"


_NUMBER = {mark: re.compile(_number(mark)) for mark in _OTHER_MARK}


def has_marks(cell: str) -> bool:
    return any(pattern.match(cell.strip()) for pattern in _NUMBER.values())


def decimal_mark(samples: Mapping[str, list[str]], owner: str) -> str | None:
    """The mark that these cells prove. None if they prove none and none depends on it.

    >>> [decimal_mark({"n": cells}, "") for cells in (["1,5"], ["1,234", "2.5"], ["1.234"])]
    [',', '.', None]
    """
    marked = [
        (path, cell, bool(_NUMBER["."].match(cell)), bool(_NUMBER[","].match(cell)))
        for path, cells in samples.items()
        for cell in cells
        if "," in cell or "." in cell
    ]
    points = sum(as_point and not as_comma for _, _, as_point, as_comma in marked)
    commas = [cell for _, cell, as_point, as_comma in marked if as_comma and not as_point]
    if points > len(commas):
        return "."
    for path, cell, as_point, as_comma in marked:
        if as_point and as_comma and _is_in_doubt(cell, commas):
            raise UserError(
                f"{owner}: in `{path}`, {cell} could be {re.sub('[.,]', '', cell)} or a fraction. "
                'Name the decimal mark in the config: `files: {decimal: "."}` or `{decimal: ","}`.'
            )
    return "," if commas else None


def _is_in_doubt(cell: str, commas: list[str]) -> bool:
    """Whether 1,234 or 1.234 stays open, given the cells that must have a decimal comma."""
    if "," in cell:
        return not commas
    return bool(commas) and not any("." in comma for comma in commas)


def standard(column: pa.Array, mark: str | None) -> pa.Array:
    """Respell the numbers in a column of text, and leave all else to be judged as it stands."""
    characters = column.buffers()[2].to_pybytes()
    unusual = {None: b" '", ".": b", '", ",": b",. '"}[mark]
    if characters.isascii() and not any(byte in characters for byte in unusual):
        return column
    cells = pc.utf8_trim_whitespace(column)
    separators = _GAPS + (_OTHER_MARK[mark] if mark else "")
    respelled = pc.replace_substring_regex(cells, f"[{separators}]", "")
    respelled = pc.replace_substring(respelled, "\N{MINUS SIGN}", "-")
    if mark == ",":
        respelled = pc.replace_substring(respelled, ",", ".")
        # Left as it is, 1.5 would pass for a number, and 1.50 may be a mistyped 1.500.
        cells = pc.replace_substring_regex(cells, r"^([-+0-9eE]*\.[-+0-9eE]*)$", r"\1 (a point)")
    is_number = pc.match_substring_regex(pc.utf8_trim_whitespace(column), _number(mark or "."))
    if not mark:
        is_number = pc.and_not(is_number, pc.match_substring(cells, ","))
    return pc.if_else(is_number, respelled, cells)

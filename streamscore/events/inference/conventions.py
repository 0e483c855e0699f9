"""The `files` settings that a sample of a delimited file calls for."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from itertools import islice

import pyarrow as pa
from msgspec.structs import replace

from streamscore.config.files import FilesConfig
from streamscore.errors import UserError
from streamscore.events.inference.profile import Leaf
from streamscore.events.inputs import spelled_numbers, spelled_times

_LIKE_A_DATE = re.compile(r"\d{1,4}[-./ ]\w{1,9}[-./ ]\d{2,4}(\s|:|$)|\w{3,9} \d\d?, \d{4}")
_MARKERS = {"?", "--", ".", "#N/A", "#NA", "<NA>", "(empty)", "(null)", "nil"}


def standardise(
    found: list[Leaf], header: Sequence[str], files: FilesConfig
) -> tuple[list[Leaf], FilesConfig, list[str]]:
    """The columns in standard spelling, the settings that read them so, and what stays open."""
    _require_header(header)
    copies = Counter(name.strip() for name in header)
    doubts = [
        f"Several columns are named `{n}`. Rename them." for n in copies if n and copies[n] > 1
    ]
    found = [leaf for leaf in found if leaf.path.strip() and copies[leaf.path.strip()] == 1]
    numeric = {leaf.path: leaf for leaf in found if _is_mostly(leaf, _is_like_a_number)}
    files = _with_numbers_settled(files, numeric.values())
    standard = []
    for leaf in found:
        cells = _cells(leaf, files.missing)
        column = pa.array(list(cells.values()), pa.string())
        if leaf.path in numeric:
            column = spelled_numbers.standard(column, files.decimal)
        elif _is_mostly(leaf, _is_like_a_date):
            try:
                column = _standard_times(column, files, leaf.path)
            except UserError as doubt:
                doubts.append(str(doubt))
                continue
        standard.append(Leaf(leaf.path.strip(), dict(zip(cells, column.to_pylist(), strict=True))))
    return standard, files, doubts


def _with_numbers_settled(files: FilesConfig, numeric: Collection[Leaf]) -> FilesConfig:
    markers = {text for leaf in numeric for text in leaf.counts if text in _MARKERS}
    missing = (*files.missing, *sorted(markers.difference(files.missing)))
    samples = {leaf.path: sorted(set(_cells(leaf, missing).values())) for leaf in numeric}
    mark: str | None = files.decimal
    if not mark and any("," in cell for cells in samples.values() for cell in cells):
        mark = spelled_numbers.decimal_mark(samples, "the data")
    return replace(files, missing=missing, decimal=mark)


def _require_header(names: Sequence[str]) -> None:
    numbers = [name for name in names if re.fullmatch(r"-?[0-9.]+", name)]
    is_numbering = numbers == list(map(str, range(len(numbers))))  # as pandas names columns
    if len(numbers) * 2 > len(names) and not is_numbering:
        raise UserError(
            f"The first row holds values, such as {numbers[0]}. Add a row of column names above it."
        )


def _is_like_a_number(cell: str) -> bool:
    return spelled_numbers.has_marks(cell) and not spelled_times.RUN_TOGETHER.fullmatch(cell)


def _is_like_a_date(cell: str) -> bool:
    return bool(_LIKE_A_DATE.match(cell) or spelled_times.RUN_TOGETHER.fullmatch(cell))


def _is_mostly(leaf: Leaf, test: Callable[[str], object]) -> bool:
    tried = [text for text in islice(leaf.counts, 50) if text not in _MARKERS]
    return sum(bool(test(text)) for text in tried) * 2 > len(tried)


def _cells(leaf: Leaf, missing: tuple[str, ...]) -> dict[int, str]:
    trimmed = {row: cell.strip() for row, cell in leaf.values.items()}
    return {row: cell for row, cell in trimmed.items() if cell not in missing}


def _standard_times(column: pa.Array, files: FilesConfig, path: str) -> pa.Array:
    cells = column.unique().to_pylist()
    spelling = files.time_format or spelled_times.time_format(cells, f"`{path}`")
    return spelled_times.standard(column, spelling) if spelling else column

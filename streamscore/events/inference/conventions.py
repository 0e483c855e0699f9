"""The `files` settings that a sample of a delimited file calls for."""

import re
from collections.abc import Callable
from itertools import islice

import pyarrow as pa
from msgspec.structs import replace

from streamscore.config.files import FilesConfig
from streamscore.errors import UserError
from streamscore.events.inference.profile import Leaf
from streamscore.events.inputs import spelled_numbers, spelled_times

_LIKE_A_DATE = re.compile(r"\d{1,4}[-./ ]\w{1,9}[-./ ]\d{2,4}(\s|:|$)|\w{3,9} \d\d?, \d{4}")
_MARKERS = {"?", "--", ".", "#N/A", "#NA", "<NA>", "(empty)", "(null)", "nil", "missing", "unknown"}


def standardise(found: list[Leaf], files: FilesConfig) -> tuple[list[Leaf], FilesConfig, list[str]]:
    """The columns in standard spelling, the settings that read them so, and what stays open."""
    _require_header(found)
    numeric = [leaf for leaf in found if _is_mostly(leaf, spelled_numbers.has_marks)]
    markers = {text for leaf in numeric for text in leaf.counts if text in _MARKERS}
    missing = (*files.missing, *sorted(markers.difference(files.missing)))
    cells = {leaf.path: _cells(leaf, missing) for leaf in found}
    samples = {leaf.path: list(set(cells[leaf.path].values())) for leaf in numeric}
    mark = files.decimal or spelled_numbers.decimal_mark(samples, "the data")
    doubts = []
    for leaf in found:
        column = pa.array(list(cells[leaf.path].values()), pa.string())
        if leaf.path in samples:
            column = spelled_numbers.standard(column, mark)
        elif _is_mostly(leaf, _LIKE_A_DATE.match):
            try:
                column = _standard_times(column, files, leaf.path)
            except UserError as doubt:
                doubts.append(str(doubt))
        cells[leaf.path] = dict(zip(cells[leaf.path], column.to_pylist(), strict=True))
    has_commas = any("," in cell for sample in samples.values() for cell in sample)
    files = replace(files, missing=missing, decimal=mark if has_commas else files.decimal)
    return [Leaf(path, values) for path, values in cells.items()], files, doubts


def _require_header(found: list[Leaf]) -> None:
    names = [leaf.path for leaf in found]
    numbers = [name for name in names if re.fullmatch(r"-?[0-9.]+(_[0-9]+)?", name)]
    is_numbering = numbers == list(map(str, range(len(numbers))))  # as pandas names columns
    if len(numbers) * 2 > len(names) and not is_numbering:
        raise UserError(
            f"The first row holds values, such as {numbers[0]}. Add a row of column names above it."
        )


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

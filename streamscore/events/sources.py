"""Every source of history, as chunks of events."""

import os
import re
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import isnan

from streamscore.config import Config
from streamscore.config.events import EventsConfig
from streamscore.config.files import FilesConfig
from streamscore.config.kafka import KafkaConfig
from streamscore.errors import UserError
from streamscore.events.chunk import Chunk
from streamscore.events.fields import parse_field
from streamscore.events.inputs import frames
from streamscore.events.inputs.documents import dict_pieces
from streamscore.events.inputs.files import file_pieces
from streamscore.events.inputs.frame_columns import is_from
from streamscore.events.inputs.piece import Piece
from streamscore.events.layout import Layout, Reading
from streamscore.events.values import BadValueError, as_time

TOPIC_PREFIX = "kafka:"
USUAL_FILES = FilesConfig()

_AGE = re.compile(r"([0-9]{1,6}(?:\.[0-9]+)?) ?([smhdw])")
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}


@dataclass(frozen=True)
class TopicRange:
    """A topic from `since_ms` (else its start) to `until_ms` (else its present end)."""

    kafka: KafkaConfig
    topic: str
    since_ms: int | None = None
    until_ms: int | None = None


def read_batches(
    data: object,
    events: EventsConfig | Layout,
    files: FilesConfig = USUAL_FILES,
    *,
    also: tuple[str, ...] = (),
    whole_rows: bool = True,
) -> Iterator[Chunk]:
    """Read a path, a glob, "-", a frame, a dict of columns, a list of dicts or a `TopicRange`.

    Without `whole_rows`, a chunk's rows may hold only the columns that its fields need.

    >>> [chunk] = read_batches({"bytes": ["12", "many"]}, EventsConfig(features=("bytes",)))
    >>> chunk.batch.numbers.tolist(), chunk.describe(1)
    ([[12.0], [nan]], "the data, row 1: `bytes`: expected a number, got 'many'")
    """
    layout = events if isinstance(events, Layout) else Layout(events)
    fields = list(map(parse_field, also))
    paths = [field.path for field in fields]
    needed = (*layout.paths, *paths)
    for piece in read_pieces(data, files, layout.paths, None if whole_rows else needed):
        batch = piece.batch(layout)
        beside = Reading(piece.columns(paths) if paths else {})
        yield Chunk(batch, {field.name: beside.texts(field) for field in fields}, piece, layout)


def read_pieces(
    data: object,
    files: FilesConfig = USUAL_FILES,
    paths: Sequence[str] = (),
    only: Sequence[str] | None = None,
) -> Iterator[Piece]:
    """The rows as they are. `paths` help to find a header that has other lines above it.

    Parquet skips the columns that no path of `only` leads into.
    """
    if isinstance(data, Mapping):
        return frames.mapping_pieces(data)
    if is_from("pandas", "DataFrame", data):
        return frames.pandas_pieces(data)
    if isinstance(data, str | os.PathLike):
        return file_pieces(os.fspath(data), files, paths, only)
    if isinstance(data, TopicRange):
        from streamscore.events.inputs.topics import topic_pieces

        return topic_pieces(data.kafka, data.topic, data.since_ms, data.until_ms)
    if is_from("polars", "DataFrame", data):
        return frames.polars_pieces(data)
    if is_from("polars", "LazyFrame", data):
        raise UserError("The data is a lazy frame. Call its `collect()` first.")
    if hasattr(data, "__arrow_c_stream__") and not hasattr(data, "dtype"):
        return frames.arrow_pieces(data)
    if isinstance(data, Iterable) and not hasattr(data, "dtype") and not hasattr(data, "read"):
        return dict_pieces(data)
    raise UserError(
        f"Can't read events from a {type(data).__name__}, which has no named columns. "
        "Pass a path, a data frame, a dict of columns or a list of dicts."
    )


def source_for(
    data: str, config: Config | None, since: str | None = None, until: str | None = None
) -> object:
    """What a command's DATA argument means."""
    if not data.startswith(TOPIC_PREFIX):
        if since or until:
            raise UserError(f"--since and --until apply only to a topic: {TOPIC_PREFIX}TOPIC.")
        return data
    if config is None:
        raise UserError("To read a topic, give a config with a `kafka` section: -c CONFIG.")
    kafka, now = config.require_kafka(), time.time()
    since_ms, until_ms = _milliseconds(since, now), _milliseconds(until, now)
    if since_ms is not None and until_ms is not None and since_ms >= until_ms:
        raise UserError(f"--since {since} is not earlier than --until {until}.")
    topic = data.removeprefix(TOPIC_PREFIX) or kafka.topics.events
    return TopicRange(kafka, topic, since_ms, until_ms)


def _milliseconds(moment: str | None, now: float) -> int | None:
    if moment is None:
        return None
    try:
        age = _AGE.fullmatch(moment.strip())
        seconds = now - float(age[1]) * _SECONDS[age[2]] if age else as_time(moment)
    except BadValueError:
        seconds = float("nan")
    # A bare 7 or 20240131 would otherwise count seconds from 1970.
    if isnan(seconds) or (moment.isdigit() and len(moment) < 10):
        raise UserError(
            f"`{moment}` is not a time. Write it as 2024-01-31T09:00Z, or as an age: 90m, 12h, 7d."
        )
    return max(0, round(seconds * 1000))

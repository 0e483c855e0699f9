"""Short ways to say what a source was read as."""

import numpy as np

from streamscore.config.events import EventsConfig
from streamscore.config.files import FilesConfig
from streamscore.events.loops import expand
from streamscore.events.sources import read_batches


def chunks_of(data, files=None, **events):
    return list(read_batches(data, EventsConfig(**events), FilesConfig(**files or {})))


def rows_of(data, files=None, **events):
    """Each row as its key, numbers, categories and time in one list. None stands for NaN."""
    rows = []
    for chunk in chunks_of(data, files, **events):
        batch = chunk.batch
        categories = list(map(expand, batch.categories))
        for row in range(len(batch)):
            times = [] if batch.times is None else [batch.times[row]]
            numbers, times = (
                [None if np.isnan(number) else float(number) for number in listed]
                for listed in (batch.numbers[row], times)
            )
            values = [*batch.keys[row], *numbers, *(column[row] for column in categories), *times]
            rows.append("refused" if row in batch.refused else values)
    return rows


def refusals_of(data, files=None, **events):
    chunks = chunks_of(data, files, **events)
    return [chunk.describe(row) for chunk in chunks for row in chunk.batch.refused]

"""A row gets the same score from every format and source."""

import csv
import gzip
import json
from datetime import UTC, datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import streamscore
from streamscore.config import parse_config
from streamscore.events.sources import TopicRange, source_for
from tests.support.generated import START, normal

FIELDS = {
    "key": "service",
    "features": ["duration_ms", "bytes_in", "bytes_out", "hour(ts)"],
    "categorical": ["region"],
    "time": "ts",
}
events = st.fixed_dictionaries(
    {
        "ts": st.integers(START, START + 10**6).map(lambda at: datetime.fromtimestamp(at, UTC)),
        "service": st.sampled_from(["api", "dns", "80", 'un,"seen"', None]),
        "region": st.sampled_from(["asia", " asia ", "mars", None]),
        "duration_ms": st.none() | st.floats(allow_nan=False, allow_infinity=False),
        "bytes_in": st.none() | st.integers(0, 2**62),
        "bytes_out": st.integers(0, 10**6),
    }
)


@pytest.fixture(scope="module", params=["plain features", "with a function"])
def scorer(request):
    features = FIELDS["features"][: 3 if request.param == "plain features" else 4]
    return streamscore.Scorer(streamscore.train(normal(2_000), **FIELDS | {"features": features}))


def results(scores):
    return scores.outlier_factor.tolist(), scores.rank.tolist(), scores.cluster.tolist()


def write_delimited(path, rows, separator, spell):
    with path.open("w", newline="") as file:
        writer = csv.writer(file, delimiter=separator)
        writer.writerow(rows[0])
        writer.writerows([[spell(row[name]) for name in rows[0]] for row in rows])


def files_of(rows, folder):
    lines = "".join(json.dumps(row, default=datetime.isoformat) + "\n" for row in rows)
    (folder / "a.jsonl").write_text(lines)
    (folder / "b.jsonl.gz").write_bytes(gzip.compress(lines.encode()))
    (folder / "c.json").write_text(json.dumps(rows, default=datetime.timestamp, indent=1))
    write_delimited(folder / "d.csv", rows, ",", lambda value: value)
    write_delimited(
        folder / "e.tsv", rows, "\t", lambda value: "" if value is None else f" {value}"
    )
    pq.write_table(pa.Table.from_pylist(rows), folder / "f.parquet")
    return {path.name: path for path in folder.iterdir()}


def frames_of(rows):
    table = pa.Table.from_pylist(rows)
    return {
        "Arrow": table,
        "polars": pl.from_arrow(table),
        "pandas": pd.DataFrame(rows),
        "pandas, nullable": pd.DataFrame(rows).astype(
            {"bytes_in": "Float64", "region": "category"}
        ),
        "pandas, objects": pd.DataFrame(rows, dtype=object),
        "dict of lists": table.to_pydict(),
        "dict of arrays": {name: table[name].to_numpy() for name in table.column_names},
    }


@settings(max_examples=20)
@given(st.lists(events, min_size=1, max_size=8), st.sampled_from([1, 17]))
def test_rows_score_alike_from_every_file_and_frame(scorer, tmp_path_factory, rows, copies):
    rows *= copies
    expected = results(scorer.score(rows))
    for name, source in (files_of(rows, tmp_path_factory.mktemp("rows")) | frames_of(rows)).items():
        assert results(scorer.score(source)) == expected, name


def test_the_callers_arrays_are_left_as_they_were(scorer):
    frame = pd.DataFrame(normal(50))
    frame.loc[3, ["duration_ms", "bytes_in", "bytes_out", "region", "ts"]] = np.nan
    before = frame.copy()
    assert list(scorer.score(frame, allow_refused=True).refused) == [3]
    pd.testing.assert_frame_equal(frame, before)


def test_a_topic_between_two_times_scores_as_its_events_and_commits_nothing(scorer, broker):
    config = parse_config({"kafka": broker.settings(partitions=1)})
    topic, rows = config.kafka.topics.events, normal(30)
    now = int(datetime.now(UTC).timestamp())
    for hours, first in [(3, 0), (2, 10), (1, 20)]:
        broker.produce(topic, rows[first : first + 10], timestamp=(now - hours * 3600) * 1000)
    middle = source_for(f"kafka:{topic}", config, "150m", "90m")
    assert results(scorer.score(middle)) == results(scorer.score(rows[10:20]))
    assert results(scorer.score(TopicRange(config.kafka, topic))) == results(scorer.score(rows))
    assert broker.lag(config.kafka.group, topic) == 30

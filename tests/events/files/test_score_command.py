import csv
import io
import json
import os
import subprocess

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from streamscore import Scorer, train
from tests.support.command import COMMAND, streamscore
from tests.support.generated import attack, generated_bundle, normal

ADDED = ["outlier_factor", "rank", "alert", "cluster", "model", "fallback", "error"]
EVENTS = [*normal(200), attack()]


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    generated_bundle().save(folder)
    return folder


def test_each_row_comes_back_in_order_with_the_apis_scores(models):
    given = pd.DataFrame(EVENTS).to_csv(index=False)
    done = streamscore("score", "-", "-m", models, input=given)
    assert [line.rsplit(",", 7)[0] for line in done.stdout.splitlines()] == given.splitlines()
    scored = pd.read_csv(io.StringIO(done.stdout))
    expected = Scorer(generated_bundle()).score(EVENTS)
    assert list(scored)[-7:] == ADDED
    for name in ("outlier_factor", "rank", "alert", "cluster", "fallback"):
        assert scored[name].tolist() == getattr(expected, name).tolist()
    assert scored.iloc[-1][["alert", "model"]].tolist() == [True, "dns"]


def test_a_refused_row_keeps_its_place_and_fails_the_command_unless_allowed(models, saved):
    name = saved(pd.DataFrame([EVENTS[0], attack(bytes_in="many"), attack()]).to_csv(index=False))
    done = streamscore("score", name, "-m", models, "-o", "out.parquet", exits=2)
    assert "events.csv, row 3: `bytes_in`: expected a number, got 'many'" in done.stderr
    assert pd.read_parquet("out.parquet")["rank"].isna().tolist() == [False, True, False]
    done = streamscore("score", name, "-m", models, "--allow-refused")
    refused = list(csv.reader(io.StringIO(done.stdout)))[2]
    assert refused[-7:] == [""] * 6 + ["`bytes_in`: expected a number, got 'many'"]


def test_a_config_overrides_the_threshold_and_a_renamed_field_is_pointed_out(models, saved):
    lines = "\n".join(map(json.dumps, EVENTS)).replace("bytes_out", "bytesOut")
    name, config = saved(lines, "events.jsonl"), saved("alerts: {rank: 0.5}", "config.yaml")
    done = streamscore("score", name, "-m", models, "-c", config, "--format", "jsonl")
    scored = list(map(json.loads, done.stdout.splitlines()))
    assert [row["alert"] for row in scored] == [row["rank"] > 0.5 for row in scored]
    assert any(0.5 < row["rank"] < 0.99 for row in scored)
    assert "No row has a value for `bytes_out`" in done.stderr


def test_a_file_is_read_with_the_spellings_that_training_was_given(saved):
    events = [{"size": 1000 + row, "rate": row % 7} for row in range(300)]
    files = {"decimal": ",", "missing": ["-999"], "encoding": "utf-16", "separator": "|"}
    bundle = train(events, features=["size", "rate"], files=files)
    bundle.save("models")
    name = saved("size;rate\n1.100;-999\n")
    meant = Scorer(bundle).score([{"size": 1100}]).outlier_factor.tolist()
    done = streamscore("score", name, "-m", "models", "--format", "jsonl")
    assert [json.loads(done.stdout)["outlier_factor"]] == meant
    assert Scorer.load("models").score(name).outlier_factor.tolist() == meant


def test_a_command_reads_nanoseconds_and_far_times_without_loading_pandas(models, tmp_path):
    columns = {name: [value] for name, value in attack().items()} | {
        "bytes_in": pa.array([1_500_000_001], pa.duration("ns")),
        "spans": pa.array([[{"at": 1001}]], pa.list_(pa.struct({"at": pa.timestamp("ns")}))),
        "expires": pa.array([2**62], pa.timestamp("ms")),
    }
    pq.write_table(pa.table(columns), path := tmp_path / "events.parquet")
    tracing = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    done = streamscore("score", path, "-m", models, "--format", "jsonl", env=tracing)
    scored = json.loads(done.stdout)
    meant = Scorer(generated_bundle()).score([attack(bytes_in=1.5)])
    assert scored["outlier_factor"] == meant.outlier_factor[0]
    assert scored["spans"] == [{"at": "1970-01-01T00:00:00.000001"}]
    assert scored["expires"] == "(out of range)"
    assert "pyarrow.lib" in done.stderr
    assert "pandas.core" not in done.stderr


def test_a_closed_pipe_is_quiet(models, saved):
    name = saved(pd.DataFrame(EVENTS * 100).to_csv(index=False))
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "score", name, "-m", models], **pipes) as scoring:
        assert scoring.stdout.readline().startswith(b"ts,")
        scoring.stdout.close()
        assert scoring.stderr.read() == b""

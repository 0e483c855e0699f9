import csv
import io

import pytest

from tests.curation.examples import blobs
from tests.support.command import streamscore


@pytest.fixture
def folder(tmp_path):
    data = blobs({"[red]a": 40, "b": 40}, gap=9)
    lines = [
        f"{row:04},{x:.3f},{y:.2f},{kind}"
        for row, (x, y, kind) in enumerate(zip(*data.values(), strict=True))
    ]
    lines += ["0080,0.100,,b", "0081,1.0,1.0,", "0082,oops,1.0,b"]
    (tmp_path / "rows.csv").write_text("\n".join(["id,x,y,kind", *lines, ""]))
    (tmp_path / "config.yaml").write_text("events: {features: [x, y], categorical: [kind]}")
    return tmp_path


def test_every_row_is_written_unchanged_with_its_verdict_before_a_refusal_fails_the_run(folder):
    call = "curate rows.csv -c config.yaml --label kind --impute -o out.csv"
    done = streamscore(*call.split(), cwd=folder, exits=2)

    written = (folder / "out.csv").read_text()
    given = list(csv.reader(io.StringIO((folder / "rows.csv").read_text())))
    assert [row[:4] for row in csv.reader(io.StringIO(written))] == given
    wrong, unlabelled, refused = list(csv.DictReader(io.StringIO(written)))[80:]
    assert (wrong["verdict"], wrong["likeliest"], wrong["class_rank"]) == (
        "outlier",
        "[red]a",
        "41",
    )
    assert abs(float(wrong["y_imputed"])) < 2
    assert [unlabelled[name] for name in ("verdict", "typicality", "band")] == [
        "unlabelled",
        "",
        "",
    ]
    assert refused["verdict"] == "refused"
    assert "oops" in refused["error"]
    assert "[red]a" in done.stdout
    assert "not used as a feature" in done.stderr
    assert "1 of 83 rows could not be read" in done.stderr


def test_only_the_selected_rows_pass_through_a_pipe(folder):
    given = (folder / "rows.csv").read_text()
    call = "curate - -c config.yaml --label kind --only-selected --share 0.5 --allow-refused"
    header, *rows = streamscore(*call.split(), cwd=folder, input=given).stdout.splitlines()
    assert header == "id,x,y,kind"
    assert len(rows) == 40
    assert set(rows) < set(given.splitlines())


def test_verdicts_stay_with_their_rows_across_files(tmp_path):
    (tmp_path / "config.yaml").write_text("events: {features: [x]}")
    for name, kinds in {"1.csv": "ab", "2.csv": "ba"}.items():
        lines = [f"{row + 100 * (kind == 'b')},{kind}" for kind in kinds for row in range(20)]
        (tmp_path / name).write_text("\n".join(["x,kind", *lines, f"7,{kinds[0]}", ""]))
    done = streamscore("curate", "*.csv", "-c", "config.yaml", "--label", "kind", cwd=tmp_path)
    rows = csv.DictReader(io.StringIO(done.stdout))
    assert [(row["x"], row["kind"]) for row in rows if row["verdict"] == "outlier"] == [("7", "b")]

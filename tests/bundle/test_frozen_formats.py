import json
from pathlib import Path

import pytest

from streamscore import Scorer
from streamscore.bundle.storage import FORMAT
from tests.bundle.freeze import outcome


@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_a_bundle_of_every_released_format_scores_as_it_did(number):
    folder = Path(__file__).with_name(f"format_{number}")
    cases = list(map(json.loads, (folder / "scores.jsonl").read_text().splitlines()))
    scores = Scorer.load(folder).score([event for event, _ in cases])
    for row, (_, expected) in enumerate(cases):
        # Another processor may round differently.
        close = {name: pytest.approx(expected[name], 1e-3) for name in ("outlier_factor", "rank")}
        assert outcome(scores, row) == expected | close
    assert "web#1" in {expected["known_group"] for _, expected in cases}

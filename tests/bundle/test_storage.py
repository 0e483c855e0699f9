import json

import numpy as np
import pytest

from streamscore import Scorer, UserError
from tests.support.histories import traffic, trained

FILES = ["manifest.json", "arrays.npz", "SHA256SUMS"]


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


def test_a_loaded_bundle_scores_exactly_as_the_trained_one(bundle, tmp_path):
    bundle.save(tmp_path)
    loaded, later = Scorer.load(tmp_path), traffic(1)
    assert loaded.bundle.manifest == bundle.manifest
    assert np.array_equal(loaded.score(later).rank, Scorer(bundle).score(later).rank)


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(
    "damage",
    [
        flip_a_bit,
        lambda path: path.write_bytes(path.read_bytes()[:100]),
        lambda path: path.unlink(),
    ],
    ids=["flipped", "cut short", "deleted"],
)
def test_a_damaged_file_is_reported_as_such(bundle, tmp_path, name, damage):
    damage(tmp_path / bundle.save(tmp_path) / name)
    with pytest.raises(UserError, match="is damaged"):
        Scorer.load(tmp_path)


def test_a_newer_format_asks_for_an_upgrade(bundle, tmp_path):
    (tmp_path / bundle.save(tmp_path) / "manifest.json").write_text(json.dumps({"format": 2}))
    with pytest.raises(UserError, match=r"format 2.*Upgrade"):
        Scorer.load(tmp_path)


def test_keys_never_become_file_names(tmp_path):
    version = trained(traffic().replace({"web": "../../up", "mail": "a\nb"})).save(tmp_path / "m")
    names = {path.name for path in tmp_path.rglob("*")}
    assert names == {"m", version, "state.json", ".lock", *FILES}
    assert {"../../up", "a\nb"} < set(Scorer.load(tmp_path / "m").bundle.names)

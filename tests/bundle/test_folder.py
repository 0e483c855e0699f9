import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime

import msgspec
import pytest

from streamscore import Scorer, UserError
from streamscore.bundle.bundle import new_version
from streamscore.bundle.folder import KEPT_VERSIONS, ModelFolder

KILLED_WRITER = """
import os, signal, sys
from streamscore.bundle.folder import ModelFolder
bundle, calls = ModelFolder(sys.argv[1]).load(), iter(range(int(sys.argv[3])))
os.fsync = lambda _: next(calls, None) is not None or os.kill(os.getpid(), signal.SIGKILL)
ModelFolder(sys.argv[2]).promote(bundle.save(sys.argv[2]))
"""


def versions_of(bundle, count):
    names = [new_version(datetime(2024, 1, 1, 0, minute, tzinfo=UTC)) for minute in range(count)]
    return [
        replace(bundle, manifest=msgspec.structs.replace(bundle.manifest, version=n)) for n in names
    ]


def test_the_first_version_is_in_use_and_a_later_one_waits_as_a_candidate(bundle, tmp_path, caplog):
    first, second = (each.save(tmp_path) for each in versions_of(bundle, 2))
    folder = ModelFolder(tmp_path)
    assert (folder.current(), folder.candidate()) == (first, second)
    caplog.clear()
    assert Scorer.load(tmp_path).bundle.version == first
    assert f"The newer {second} has not been promoted" in caplog.text


def test_rollbacks_retrace_the_promotions_and_leave_no_candidate(bundle, tmp_path):
    first, second, _, fourth = (each.save(tmp_path) for each in versions_of(bundle, 4))
    folder = ModelFolder(tmp_path)
    folder.promote(second)
    folder.promote(fourth)
    assert [folder.rollback(), folder.rollback()] == [second, first]
    assert (folder.current(), folder.candidate()) == (first, None)
    with pytest.raises(UserError, match="No earlier version"):
        folder.rollback()


def test_a_damaged_or_unknown_version_is_not_promoted(bundle, tmp_path):
    first, second = (each.save(tmp_path) for each in versions_of(bundle, 2))
    (tmp_path / second / "arrays.npz").write_bytes(b"")
    for version, complaint in ((second, "damaged"), ("../elsewhere", "has no version")):
        with pytest.raises(UserError, match=complaint):
            ModelFolder(tmp_path).promote(version)
    assert ModelFolder(tmp_path).current() == first


def test_old_versions_go_but_the_one_in_use_and_other_files_stay(bundle, tmp_path):
    (tmp_path / "notes").mkdir()
    first, *later = (each.save(tmp_path) for each in versions_of(bundle, KEPT_VERSIONS + 3))
    assert ModelFolder(tmp_path).versions() == [first, *later[-KEPT_VERSIONS:]]
    assert (tmp_path / "notes").exists()


def test_trainers_at_once_lose_no_version_and_no_promotion(bundle, tmp_path):
    def publish(each):
        ModelFolder(tmp_path).promote(each.save(tmp_path))
        return ModelFolder(tmp_path).load().version

    bundles = versions_of(bundle, 5)
    with ThreadPoolExecutor(5) as threads:
        list(threads.map(publish, bundles))
    folder = ModelFolder(tmp_path)
    assert folder.versions() == sorted(folder.promoted()) == [each.version for each in bundles]


@pytest.mark.parametrize("completed_writes", [1, 3])
def test_a_trainer_killed_midway_changes_nothing_in_use(bundle, tmp_path, completed_writes):
    first, second, third = versions_of(bundle, 3)
    folder = ModelFolder(tmp_path / "models")
    first.save(folder.path)
    second.save(tmp_path / "source")
    arguments = [tmp_path / "source", folder.path, str(completed_writes)]
    assert subprocess.run([sys.executable, "-c", KILLED_WRITER, *arguments]).returncode == -9
    assert folder.load().version == first.version
    folder.promote(third.save(folder.path))
    assert [folder.load(version).version for version in folder.versions()] == folder.versions()
    assert not (folder.path / ".unfinished").exists()


def test_a_place_that_is_no_folder_of_models_gets_advice(bundle, tmp_path):
    (tmp_path / "file").touch()
    for name in ("missing", "file"):
        with pytest.raises(UserError, match="holds no models"):
            Scorer.load(tmp_path / name)
    with pytest.raises(UserError, match="Can't write"):
        bundle.save(tmp_path / "file")

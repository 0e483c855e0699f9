import os
import platform
import shutil
import subprocess
import sys

import pytest

import streamscore.model.compiled

CALLER = """
from streamscore.callee import answer
from streamscore.model.compiled import compiled

@compiled
def ask():
    return answer()
"""
CALLEE = """
from streamscore.model.compiled import routine

@routine
def answer():
    return {}
"""
ASK = "from streamscore.caller import ask; print(ask(), len(ask.stats.cache_hits))"


def test_the_cache_is_used_until_a_callee_in_another_file_changes(tmp_path):
    package = tmp_path / "streamscore"
    (package / "model").mkdir(parents=True)
    (package / "__init__.py").touch()
    shutil.copy(streamscore.model.compiled.__file__, package / "model")
    (package / "caller.py").write_text(CALLER)

    def ask(answer):
        (package / "callee.py").write_text(CALLEE.format(answer))
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        command = [sys.executable, "-B", "-c", ASK]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).split()

    assert [ask(1), ask(1), ask(2)] == [["1", "0"], ["1", "1"], ["2", "0"]]
    assert not list(package.rglob("*.nbi"))


@pytest.mark.slow
@pytest.mark.skipif(platform.machine() != "x86_64", reason="names an x86 processor")
def test_a_processor_with_narrow_registers_gives_the_same_results(tmp_path):
    narrow = {"NUMBA_CPU_NAME": "x86-64-v2", "NUMBA_CPU_FEATURES": ""}
    environment = os.environ | narrow | {"NUMBA_CACHE_DIR": str(tmp_path)}
    tests = ["tests/model/test_network.py", "tests/bundle/test_frozen_formats.py"]
    subprocess.run([sys.executable, "-m", "pytest", "-q", *tests], env=environment, check=True)

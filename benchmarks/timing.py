"""Wall time of a call or a command."""

import subprocess
import sys
import time
from collections.abc import Callable
from statistics import median

STREAMSCORE = [sys.executable, "-m", "streamscore"]


def seconds_of(call: Callable[[], object], budget: float = 1.0) -> float:
    """The median over as many calls as fit in `budget` seconds, and at least one."""
    taken: list[float] = []
    deadline = time.perf_counter() + budget
    while not taken or time.perf_counter() < deadline:
        started = time.perf_counter()
        call()
        taken.append(time.perf_counter() - started)
    return median(taken)


def command_seconds(*command: object, budget: float = 0) -> float:
    words = list(map(str, command))
    return seconds_of(lambda: subprocess.run(words, check=True, capture_output=True), budget)

"""Memory over a long run of `serve` on each client and promise, then its CPU use when idle.

Each gets about 1,000 events a second, of which 20% alert and 5% are unreadable.
"""

import argparse
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from benchmarks.tables import print_table
from tests.support.broker import open_broker
from tests.support.deliveries import MODES
from tests.support.ledger import save_ledger_model
from tests.support.workers import open_trial

SAMPLES = 15
IDLE_SECONDS = 30


def read(worker, name):
    return next(each.value for each in worker.endpoints.samples() if each.name == name)


def memory_rows(workers, minutes):
    started = time.monotonic()
    for sample in range(SAMPLES + 1):
        minute = minutes * sample / SAMPLES
        time.sleep(max(started + 60 * minute - time.monotonic(), 0))
        sizes = (read(worker, "process_resident_memory_bytes") / 1e6 for worker in workers)
        yield [f"{minute:g}", *(f"{size:.1f}" for size in sizes)]


def idle_shares(workers):
    def cpu_seconds():
        return [read(worker, "process_cpu_seconds_total") for worker in workers]

    before = cpu_seconds()
    time.sleep(IDLE_SECONDS)
    return [(end - start) / IDLE_SECONDS for start, end in zip(before, cpu_seconds(), strict=True)]


def soak(trials, minutes):
    workers = [trial.start() for trial in trials]
    with ExitStack() as flows:
        for trial in trials:
            flows.enter_context(trial.flowing(1000))
        for trial in trials:
            trial.wait_for_alerts()
        print_table("Resident memory, MB", ["Minute", *MODES], memory_rows(workers, minutes))
    repeats = [trial.check() for trial in trials]  # raises if anything is missing
    rows = [
        ["Events", *(f"{trial.sent:,}" for trial in trials)],
        ["Alerts and dead letters repeated", *repeats],
        ["Idle, share of a core", *(f"{share:.1%}" for share in idle_shares(workers))],
    ]
    print_table("Nothing was missing", ["", *MODES], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=15)
    minutes = parser.parse_args().minutes
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        save_ledger_model(folder / "models")
        broker = stack.enter_context(open_broker(benchmark=True))
        trials = [
            stack.enter_context(
                open_trial(broker, broker.settings(6, **mode), folder, folder / "models")
            )
            for mode in MODES.values()
        ]
        soak(trials, minutes)


if __name__ == "__main__":
    main()

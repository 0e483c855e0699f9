"""CPU time for one event in River's interface, beside HalfSpaceTrees.

HalfSpaceTrees runs without a scaler, on events that were brought to its range beforehand.
"""

import argparse
import time
from collections.abc import Callable, Iterator
from itertools import cycle, islice

import pandas as pd
from river import anomaly

import streamscore
from benchmarks.river_peers import Stream, kdd, shuttle
from benchmarks.tables import print_table
from streamscore.river import ReplicatorDetector

ROUNDS = 3


def microseconds(run: Callable[[], object], events: int) -> float:
    """The best of a few rounds. The first also loads the compiled code."""
    taken = []
    for _ in range(ROUNDS):
        started = time.process_time()
        run()
        taken.append(time.process_time() - started)
    return 1e6 * min(taken) / events


def costs(detector, events: list[dict]) -> tuple[float, float]:
    """For scoring with a trained detector, and for scoring and learning from a fresh one."""

    def score() -> None:
        for event in events:
            detector.score_one(event)

    def score_and_learn() -> None:
        nonlocal detector
        detector = detector.clone()
        for event in events:
            detector.score_one(event)
            detector.learn_one(event)

    both = microseconds(score_and_learn, len(events))
    return microseconds(score, len(events)), both


def rows(name: str, stream: Stream, count: int) -> Iterator[list[str]]:
    events = [event for event, _ in islice(cycle(stream), count)]
    frame = pd.DataFrame(events)
    in_range = ((frame - frame.min()) / (frame.max() - frame.min())).fillna(0).to_dict("records")
    bundle = streamscore.train(frame, features=list(frame))
    peer = costs(anomaly.HalfSpaceTrees(seed=0), in_range)
    for detector, (score, both) in {
        "HalfSpaceTrees": peer,
        "streamscore, online": costs(ReplicatorDetector(), events),
        "streamscore, pretrained": costs(ReplicatorDetector(bundle), events),
    }.items():
        ratios = f"{peer[0] / score:.1f}x", f"{peer[1] / both:.1f}x"
        yield [name, detector, f"{score:.1f}", ratios[0], f"{both:.1f}", ratios[1]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=100_000)
    count = parser.parse_args().events
    streams = {"KDD http, 3 features": kdd("kdd99_http"), "Shuttle, 9 features": shuttle()}
    print_table(
        f"Microseconds of CPU for each of {count:,} events",
        ["Stream", "Detector", "Score", "Speed-up", "Score and learn", "Speed-up"],
        (row for name, stream in streams.items() for row in rows(name, stream, count)),
    )


if __name__ == "__main__":
    main()

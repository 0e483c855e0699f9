"""ROC-AUC under River's progressive validation: each event is scored, then learned.

LocalOutlierFactor is too slow for whole streams, so it is compared on every nth event of each.
"""

import argparse
from collections.abc import Iterable, Iterator, Sequence
from statistics import mean

from river import evaluate, metrics

from benchmarks.river_peers import DETECTORS, Stream, adbench, kdd, shuttle
from benchmarks.tables import print_table

KDD_FILES = ("kdd99_smtp", "kdd99_10pct_logged_in", "kdd99_http", "kdd99_10pct")
THINNED_EVENTS = 1000


def streams() -> Iterator[tuple[str, Stream]]:
    yield from adbench()
    yield "River's Shuttle", shuttle()
    for name in KDD_FILES:
        yield name, kdd(name)


def thinned() -> Iterator[tuple[str, Stream]]:
    for name, stream in streams():
        kept = stream[:: -(-len(stream) // THINNED_EVENTS)]
        if any(label for _, label in kept):
            yield name, kept


def roc_auc(detector: str, stream: Stream) -> float:
    metric = evaluate.progressive_val_score(stream, DETECTORS[detector](), metrics.ROCAUC())
    return 100 * metric.get()


def rows(named: Iterable[tuple[str, Stream]], detectors: Sequence[str]) -> Iterator[list[str]]:
    results = []
    for name, stream in named:
        results.append([roc_auc(detector, stream) for detector in detectors])
        yield [name, f"{len(stream):,}", *(f"{result:.1f}" for result in results[-1])]
    yield ["**Mean**", "", *(f"{mean(column):.1f}" for column in zip(*results, strict=True))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--detectors", nargs="+", choices=DETECTORS, default=list(DETECTORS))
    detectors = parser.parse_args().detectors
    if quick := [name for name in detectors if name != "LocalOutlierFactor"]:
        print_table("ROC-AUC x 100", ["Stream", "Events", *quick], rows(streams(), quick))
    title = f"ROC-AUC x 100, thinned to at most {THINNED_EVENTS:,} events"
    print_table(title, ["Stream", "Events", *detectors], rows(thinned(), detectors))


if __name__ == "__main__":
    main()

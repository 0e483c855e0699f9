"""A backtest's alerts, kept on disk, since a storm of them outweighs the data."""

import weakref
from array import array
from collections.abc import Iterable, Iterator
from tempfile import TemporaryFile

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from streamscore.alerts.record import Alert, Traffic, decode_alert, encode_alert


class AlertLog:
    """Add every alert before reading any. They come back in the order of their times."""

    def __init__(self) -> None:
        self._file = TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._starts, self._times = array("q"), array("d")
        self.traffic: list[Traffic] | None = None
        """In the order of time, where that is not the order in which the alerts were made."""

    def __len__(self) -> int:
        return len(self._starts)

    def __iter__(self) -> Iterator[Alert]:
        alerts = self.at(np.argsort(self._times, kind="stable"))
        if self.traffic is None:
            return alerts
        return (replace(each, traffic=new) for each, new in zip(alerts, self.traffic, strict=True))

    def extend(self, alerts: Iterable[Alert]) -> None:
        for alert in alerts:
            self._starts.append(self._file.tell())
            self._times.append(alert.time.timestamp())
            self._file.write(encode_alert(alert) + b"\n")

    def at(self, positions: NDArray[np.intp]) -> Iterator[Alert]:
        """By their positions in the order of adding."""
        for position in positions:
            self._file.seek(self._starts[position])
            yield decode_alert(self._file.readline())

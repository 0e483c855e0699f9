"""Waiting for Kafka for as long as it takes, unless the process is asked to stop."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from streamscore.kafka.client import UnavailableError

log = logging.getLogger(__name__)
Result = TypeVar("Result")

GRACE_SECONDS = 5.0
"""How long Kafka still gets once a stop has been asked for."""
_TURN_SECONDS = 0.1
_COMPLAIN_SECONDS = 30.0


class StoppedError(Exception):
    """The process must stop, and Kafka has not answered within the grace period."""


class Patience:
    def __init__(self, stop: threading.Event) -> None:
        self.last_activity = time.monotonic()
        self._stop = stop
        self._give_up_at: float | None = None
        self._complain_at = 0.0

    def tick(self) -> None:
        self.last_activity = time.monotonic()

    def retry(self, call: Callable[[], Result]) -> Result:
        """Repeat a call until the cluster is available."""
        while True:
            try:
                return call()
            except UnavailableError as error:
                self._complain(f"{error}; trying again")
            self._go_on()
            time.sleep(_TURN_SECONDS)

    def wait(self, call: Callable[[], Result]) -> Result:
        """Make a call that may block for minutes, while this thread still sees signals."""
        outcome = in_background(call)
        started = time.monotonic()
        while not wait([outcome], _TURN_SECONDS).done:
            self._go_on()
            if (waited := self.last_activity - started) > 10:
                self._complain(f"Kafka has not answered for {waited:.0f} s; waiting")
        return outcome.result()

    def _go_on(self) -> None:
        self.tick()
        if self._stop.is_set():
            self._give_up_at = self._give_up_at or self.last_activity + GRACE_SECONDS
            if self.last_activity > self._give_up_at:
                raise StoppedError

    def _complain(self, message: str) -> None:
        if time.monotonic() >= self._complain_at:
            self._complain_at = time.monotonic() + _COMPLAIN_SECONDS
            log.warning("%s", message)


def in_background(call: Callable[[], Result]) -> Future[Result]:
    """Unlike an executor's, this thread can be left behind when the process exits."""
    outcome: Future[Result] = Future()

    def run() -> None:
        try:
            outcome.set_result(call())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return outcome

"""Following a version as it changes, on a thread beside the loop."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Generic, TypeVar

from streamscore.errors import StreamscoreError

log = logging.getLogger(__name__)

Loaded = TypeVar("Loaded")

CHECK_EVERY_SECONDS = 1
CHECKS_BETWEEN_RETRIES = 30
"""A refused version is tried again, since it may only have been half copied."""


class Follower(Generic[Loaded]):
    """Keeps `loaded` at the version that `wanted` names, or at the last one that could be used."""

    def __init__(
        self, role: str, wanted: Callable[[], str | None], load: Callable[[str], Loaded]
    ) -> None:
        self._role = role
        self._wanted = wanted
        self._load = load
        self._version: str | None = None
        self._refused: str | None = None
        self._checks_to_skip = 0
        self.loaded: Loaded | None = None
        self.refusals = 0
        self.is_refusing = False

    def start_with(self, version: str, earlier: Sequence[str]) -> Loaded:
        """Fall back on the last usable of `earlier`, as a worker that was already running has."""
        try:
            self.loaded, self._version = self._load(version), version
            return self.loaded
        except StreamscoreError as error:
            for other in reversed(earlier):
                with suppress(StreamscoreError):
                    self.loaded, self._version = self._load(other), other
                    self._refuse(version, error)
                    return self.loaded
            raise

    def check(self) -> None:
        version = None
        try:
            version = self._wanted()
            if self.is_refusing and version == self._refused and self._checks_to_skip:
                self._checks_to_skip -= 1
                return
            if version != self._version:
                self.loaded = None if version is None else self._load(version)
            self._version, self.is_refusing = version, False
        except Exception as error:  # Whatever is wrong with it, the version in use goes on.
            self._refuse(version, error)

    def _refuse(self, version: str | None, error: Exception) -> None:
        if version != self._refused or not self.is_refusing:
            self.refusals += 1
            log.error(
                "Refused %s as the %s version; %s goes on. %s",
                version or "the folder's choice",
                self._role,
                self._version or "scoring",
                error,
                exc_info=not isinstance(error, StreamscoreError),
                extra={"role": self._role, "version": version},
            )
        self._refused, self.is_refusing = version, True
        self._checks_to_skip = CHECKS_BETWEEN_RETRIES


@contextmanager
def checking(check: Callable[[], None]) -> Iterator[None]:
    """Call `check` every second, on a thread of its own."""
    done = threading.Event()

    def keep_checking() -> None:
        while not done.wait(CHECK_EVERY_SECONDS):
            check()

    threading.Thread(target=keep_checking, name="versions", daemon=True).start()
    try:
        yield
    finally:
        done.set()

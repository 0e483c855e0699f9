"""What /healthz and /readyz answer."""

import threading
import time
from collections.abc import Callable

from streamscore.stream.delivery import Status

STALLED_AFTER_SECONDS = 30


class Health:
    """Waiting out an outage is healthy, since a restart would not help, but it is not ready."""

    def __init__(self, stop: threading.Event) -> None:
        self._stop = stop
        self.status: Callable[[], Status] | None = None
        self._waiting_for_registry_at: float | None = None

    def keep_waiting_for_registry(self) -> bool:
        self._waiting_for_registry_at = time.monotonic()
        return not self._stop.is_set()

    @property
    def registry_reachable(self) -> bool:
        """The wait is over once the loop has moved on, to publish or to poll."""
        waited = self._waiting_for_registry_at
        return waited is None or self.status is None or waited < self.status().last_activity

    def why_unhealthy(self) -> str | None:
        if self.status is None:
            return None
        turned = max(self.status().last_activity, self._waiting_for_registry_at or 0)
        if (stalled := time.monotonic() - turned) > STALLED_AFTER_SECONDS:
            return f"the loop has not turned for {stalled:.0f} s"
        return None

    def why_unready(self) -> str | None:
        if self._stop.is_set():
            return "stopping"
        if self.status is None:
            return "starting"
        status = self.status()
        if not status.broker_reachable:
            return "no broker is reachable"
        if not self.registry_reachable:
            return "waiting for the schema registry"
        if not status.joined:
            return "not a member of the consumer group"
        return self.why_unhealthy()

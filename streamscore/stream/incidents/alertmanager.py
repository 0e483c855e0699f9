"""Incidents pushed to Alertmanager, which owns silences and paging."""

import logging
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from http.client import HTTPException
from urllib.request import HTTPRedirectHandler, Request, build_opener

import msgspec

from streamscore.alerts.incidents.record import Incident
from streamscore.config.incidents import AlertmanagerConfig

log = logging.getLogger(__name__)

_REPEAT_SECONDS = 5
# If this worker dies and no other takes over, its incidents resolve by themselves after this.
_LEASE_SECONDS = 120
_TIMEOUT_SECONDS = 3


@dataclass
class _Page:
    incident: Incident
    recent_until: float
    has_fired: bool = False


class _NoRedirects(HTTPRedirectHandler):
    """A redirected POST turns into a GET, which would succeed and deliver nothing."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


class Alertmanager:
    """Pushes from a thread of its own, so that a slow Alertmanager never holds up the loop."""

    def __init__(self, settings: AlertmanagerConfig) -> None:
        self.reachable = True
        self._settings = settings
        self._pages: dict[str, _Page] = {}
        self._lock = threading.Lock()
        self._wake = threading.Event()
        self._stopping = False
        self._opener = build_opener(_NoRedirects)

    def tell(self, incidents: Iterable[Incident]) -> None:
        """Pass on those that are recent in event time: a backlog pages no one."""
        now = time.time()
        with self._lock:
            for incident in incidents:
                until = min(incident.last_time.timestamp(), now) + self._settings.recent_seconds
                if page := self._pages.get(incident.id):
                    page.incident, page.recent_until = incident, until
                elif until >= now:
                    self._pages[incident.id] = _Page(incident, until)
                    self._wake.set()
                elif incident.status == "open":
                    log.warning(
                        "The incident on %s pages no one yet: its latest event, at %s, is older "
                        "than `incidents.alertmanager.recent_seconds`.",
                        *(incident.subject, incident.last_time.isoformat()),
                    )

    def hand_over(self, partition: int) -> None:
        """Leave a partition's open incidents to its next owner."""
        with self._lock:
            self._pages = {
                name: page
                for name, page in self._pages.items()
                if page.incident.counted_to.partition != partition
                or page.incident.status == "close"
            }

    @contextmanager
    def pushing(self) -> Iterator[None]:
        thread = threading.Thread(target=self._push_until_stopped, name="alertmanager", daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._stopping = True
            self._wake.set()
            thread.join(_TIMEOUT_SECONDS)

    def _push_until_stopped(self) -> None:
        self._push()
        while not self._stopping:
            self._wake.wait(_REPEAT_SECONDS)
            self._wake.clear()
            self._push()

    def _push(self) -> None:
        """Even with nothing to tell, so that a wrong address shows before the first incident."""
        with self._lock:
            sent = [(page, page.incident) for page in self._pages.values()]
        # One that closed unseen fires for a lease: resolved within `group_wait`, it pages no one.
        taken = self._post(
            [_as_alert(each, page.has_fired and each.status == "close") for page, each in sent]
        )
        with self._lock:
            for page, incident in sent:
                page.has_fired |= taken
                if incident.status == "close" and (taken or page.recent_until < time.time()):
                    self._pages.pop(incident.id, None)

    def _post(self, alerts: list[dict[str, object]]) -> bool:
        url = self._settings.url.rstrip("/") + "/api/v2/alerts"
        headers = {"Content-Type": "application/json", **self._settings.headers}
        try:
            request = Request(url, msgspec.json.encode(alerts), headers)
            self._opener.open(request, timeout=_TIMEOUT_SECONDS).close()
        except (OSError, HTTPException, ValueError) as error:
            if self.reachable:
                log.error("Alertmanager takes no incidents, and will be tried again: %s", error)
            self.reachable = False
        else:
            self.reachable = True
        return self.reachable


def _as_alert(incident: Incident, resolved: bool) -> dict[str, object]:
    now = time.time()
    reason = f"{incident.feature} is {incident.direction}" if incident.feature else "anomalies"
    return {
        "labels": {
            "alertname": "StreamscoreIncident",
            "incident": incident.id,
            "key": incident.subject,
            "feature": incident.feature or "",
            "direction": incident.direction or "",
            "trigger": incident.trigger,
        },
        "annotations": {
            "summary": f"{incident.subject}: {reason}, in {incident.alerts:,} alerts",
            "peak_rank": str(incident.peak.rank),
            "example_alert": incident.example.id,
        },
        # A producer's clock may run ahead, and Alertmanager refuses an end before the start.
        "startsAt": min(incident.first_time, datetime.fromtimestamp(now, UTC)),
        "endsAt": datetime.fromtimestamp(now + (0 if resolved else _LEASE_SECONDS), UTC),
    }

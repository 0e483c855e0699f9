"""One partition's alerts in, incident records out."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from hashlib import blake2b

from streamscore.alerts.incidents.case import Case
from streamscore.alerts.incidents.likeness import OVERFLOW, Likeness, likeness_of
from streamscore.alerts.incidents.recent import RecentAlerts
from streamscore.alerts.incidents.record import Incident, Trigger
from streamscore.alerts.incidents.runs import Runs
from streamscore.alerts.incidents.tally import Tally
from streamscore.alerts.record import Alert, Source
from streamscore.config.incidents import IncidentsConfig


class Tracker:
    """Event time decides which alerts belong together; `now`, any clock, when to report them.

    It stores nothing. To take over from another tracker, `resume` with what that one published,
    then read the alerts again from its `replay_from`.
    """

    def __init__(
        self, settings: IncidentsConfig, open_elsewhere: Callable[[], int] = lambda: 0
    ) -> None:
        self.open: list[Case] = []
        self.judged_to = 0
        """Alerts before this offset have had their chance to open an incident."""
        self._settings = settings
        self._open_elsewhere = open_elsewhere
        self._runs = Runs(settings.quiet_seconds)
        self._recent = RecentAlerts()
        self._resumed: dict[Likeness, list[Case]] = defaultdict(list)

    def resume(self, published: Iterable[Incident], judged_to: int, now: float) -> None:
        self.judged_to = judged_to
        latest = {record.id: record for record in sorted(published, key=_progress)}
        for record in latest.values():
            case = Case.resume(record, self._settings, now)
            self._resumed[case.likeness].append(case)
            if not case.is_closed:
                self.open.append(case)

    def add(self, alert: Alert, position: Source, now: float) -> bool:
        """Count an alert, read at `position` of the alerts topic. False if it is a duplicate."""
        is_new = self._recent.is_new(alert.id, position.offset, now)
        if is_new:
            self._group(likeness_of(alert), Tally.of(alert, position), now)
        self.judged_to = max(self.judged_to, position.offset + 1)
        return is_new

    def news(self, now: float) -> list[Incident]:
        """The records to publish now."""
        records = [case.report(status, now) for case in self.open if (status := case.news(now))]
        self.open = [case for case in self.open if not case.is_closed]
        return records

    def replay_from(self, now: float) -> int | None:
        """The first offset that a successor must read again, if any."""
        offsets = [case.reported.counted_to.offset for case in self.open if case.reported]
        if (oldest := self._recent.oldest_offset(now)) is not None:
            offsets.append(oldest)
        return min(offsets, default=None)

    def _group(self, likeness: Likeness, latest: Tally, now: float) -> None:
        run = self._runs.extend(likeness, latest)
        if holder := self._holding(likeness, latest):
            run.case = holder
        elif run.case:
            run.case.add(latest, now)
        elif run.trigger:
            run.case = self._place(likeness, run.pending, run.trigger, now)

    def _place(
        self, likeness: Likeness, alerts: Tally, trigger: Trigger, now: float
    ) -> Case | None:
        """Put a run that has proved itself into an incident, new or not."""
        for case in self.open:
            if case.likeness == likeness and case.takes(alerts):
                case.add(alerts, now)
                return case
        if holder := self._holding(OVERFLOW, alerts):
            return holder
        judged_before = alerts.counted_to.offset < self.judged_to
        full = len(self.open) + self._open_elsewhere() >= self._settings.max_open
        if likeness != OVERFLOW and (full or judged_before):
            return self._place(OVERFLOW, alerts, "overflow", now)
        if judged_before:
            return None
        # Named after an alert, so that a second worker that opens it too gives it the same id.
        name = blake2b(f"incident {alerts.peak.id}".encode(), digest_size=16).hexdigest()
        self.open.append(Case(name, trigger, likeness, alerts, self._settings, now))
        return self.open[-1]

    def _holding(self, likeness: Likeness, alerts: Tally) -> Case | None:
        return next((case for case in self._resumed.get(likeness, ()) if case.holds(alerts)), None)


def _progress(record: Incident) -> tuple[bool, int]:
    return record.status == "close", record.alerts

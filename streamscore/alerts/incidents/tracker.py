"""One partition's alerts in, incident records out."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from hashlib import blake2b

from streamscore.alerts.incidents.case import Case
from streamscore.alerts.incidents.likeness import OVERFLOW, Likeness, likeness_of
from streamscore.alerts.incidents.recent import RecentAlerts
from streamscore.alerts.incidents.record import Incident, Trigger
from streamscore.alerts.incidents.runs import Runs
from streamscore.alerts.incidents.tally import Tally
from streamscore.alerts.record import Alert, Source
from streamscore.config.incidents import IncidentsConfig

_MAX_ALERTS_TO_REPLAY = 200_000
# A worker's trackers share these, so that its memory doesn't grow with its partitions.
_MAX_ALERT_IDS = 1_000_000
_MAX_RUNS = 50_000
# A backlog's incidents are all open together, though they were far apart in event time.
_BACKLOG_ROOM = 20


class Tracker:
    """Event time decides which alerts belong together; `now`, any clock, when to report them.

    It stores nothing. To take over from another tracker, `resume` with the latest record of each
    incident, then read the alerts again from its `replay_from`.
    """

    def __init__(
        self, settings: IncidentsConfig, team: Collection["Tracker"] | None = None
    ) -> None:
        """`team` is a live view of all the worker's trackers, which share the limits."""
        self.open: list[Case] = []
        self.judged_to = 0
        """Alerts before this offset have had their chance to open an incident."""
        self._settings = settings
        self._team = [self] if team is None else team
        self._runs = Runs(settings.quiet_seconds)
        self._recent = RecentAlerts()
        self._resumed: dict[Likeness, list[Case]] = defaultdict(list)

    def resume(self, latest: Iterable[Incident], judged_to: int, now: float) -> None:
        self.judged_to = judged_to
        for record in latest:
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
        self._recent.trim(min(_MAX_ALERT_IDS // len(self._team), _MAX_ALERTS_TO_REPLAY))
        self._runs.trim(_MAX_RUNS // len(self._team))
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
        if likeness != OVERFLOW and (judged_before or self._is_full(alerts)):
            return self._place(OVERFLOW, alerts, "overflow", now)
        if judged_before:
            return None
        # Named after an alert, so that a second worker that opens it too gives it the same id.
        name = blake2b(f"incident {alerts.peak.id}".encode(), digest_size=16).hexdigest()
        self.open.append(Case(name, trigger, likeness, alerts, self._settings, now))
        return self.open[-1]

    def _is_full(self, alerts: Tally) -> bool:
        cases = [case for each in self._team for case in each.open if case.likeness != OVERFLOW]
        most = self._settings.max_open
        return len(cases) >= most and (
            len(cases) >= _BACKLOG_ROOM * most
            or sum(case.is_near(alerts) for case in cases) >= most
        )

    def _holding(self, likeness: Likeness, alerts: Tally) -> Case | None:
        return next((case for case in self._resumed.get(likeness, ()) if case.holds(alerts)), None)

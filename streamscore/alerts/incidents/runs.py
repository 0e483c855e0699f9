"""Runs of like alerts, followed until they prove to be an incident or fade away."""

from collections import OrderedDict
from dataclasses import dataclass, field

from streamscore.alerts.incidents.case import MEMORY_SECONDS, Case
from streamscore.alerts.incidents.evidence import Excess, KeyTraffic
from streamscore.alerts.incidents.likeness import Likeness
from streamscore.alerts.incidents.record import Trigger
from streamscore.alerts.incidents.tally import Tally

_MAX_KEYS = 20_000


@dataclass(slots=True)
class Run:
    excess: Excess
    pending: Tally
    """Its alerts that no incident has yet; or, once it feeds one, just the latest."""
    case: Case | None = None
    trigger: Trigger | None = None
    """What its latest alert proved, if anything."""

    def goes_on_with(self, latest: Tally, quiet_seconds: float) -> bool:
        if self.excess.evidence == 0:
            return False
        if self.case:
            return self.case.takes(latest) or self.case.holds(latest)
        # A backlog is read one partition after another, so event time can jump back.
        earliest = self.pending.first_time - quiet_seconds
        return earliest <= latest.first_time <= self.pending.last_time + MEMORY_SECONDS


@dataclass(slots=True)
class _Key:
    traffic: KeyTraffic = field(default_factory=KeyTraffic)
    runs: dict[Likeness, Run] = field(default_factory=dict)


class Runs:
    """The current run of each likeness, for the keys that alerted most recently."""

    def __init__(self, quiet_seconds: float) -> None:
        self._quiet_seconds = quiet_seconds
        self._keys: OrderedDict[object, _Key] = OrderedDict()

    def extend(self, likeness: Likeness, latest: Tally) -> Run:
        """Add one alert to its run, or begin a run with it."""
        alert = latest.peak
        key = self._key(likeness)
        key.traffic.add(alert)

        if run := key.runs.get(likeness):
            run.excess.fade(key.traffic)
        if run and run.goes_on_with(latest, self._quiet_seconds):
            run.pending = latest if run.case else run.pending + latest
        else:
            run = key.runs[likeness] = Run(Excess(key.traffic.alerts_expected), latest)

        if run.excess.add_alert(key.traffic.evidence_needed(alert)):
            run.trigger = "excess"
        else:
            run.trigger = "extreme" if key.traffic.is_extreme(alert) else None
        return run

    def _key(self, likeness: Likeness) -> _Key:
        key = self._keys.get(likeness.key) or self._keys.setdefault(likeness.key, _Key())
        self._keys.move_to_end(likeness.key)
        if len(self._keys) > _MAX_KEYS:
            self._keys.popitem(last=False)
        return key

"""Runs of like alerts, followed until they prove to be an incident or fade away."""

from collections import OrderedDict
from dataclasses import dataclass, field

from streamscore.alerts.incidents.case import MEMORY_SECONDS, Case
from streamscore.alerts.incidents.evidence import Excess, KeyTraffic
from streamscore.alerts.incidents.likeness import Likeness
from streamscore.alerts.incidents.record import Trigger
from streamscore.alerts.incidents.tally import Tally

_MAX_RUNS_A_KEY = 100


@dataclass(slots=True, eq=False)
class Run:
    likeness: Likeness
    excess: Excess
    pending: Tally
    """Its alerts that no incident has yet; or, once it feeds one, just the latest."""
    case: Case | None = None
    trigger: Trigger | None = None
    """What its latest alert proved, if anything."""

    def goes_on_with(self, latest: Tally, quiet_seconds: float) -> bool:
        if self.case:
            return self.case.takes(latest) or self.case.holds(latest)
        # A backlog is read one partition after another, so event time can jump back.
        earliest = self.pending.first_time - quiet_seconds
        return earliest <= latest.first_time <= self.pending.last_time + MEMORY_SECONDS


@dataclass(slots=True)
class _Key:
    traffic: KeyTraffic = field(default_factory=KeyTraffic)
    runs: list[Run] = field(default_factory=list)
    """The latest first. A likeness has several where its producers' clocks or lags differ."""

    def extend(self, likeness: Likeness, latest: Tally, quiet_seconds: float) -> Run:
        self.traffic.add(latest.peak)
        for run in self.runs:
            run.excess.fade(self.traffic)
        alive = [run for run in self.runs if run.excess.evidence > 0]
        for run in alive:
            if run.likeness == likeness and run.goes_on_with(latest, quiet_seconds):
                run.pending = latest if run.case else run.pending + latest
                alive.remove(run)
                break
        else:
            run = Run(likeness, Excess(self.traffic.alerts_expected), latest)
        self.runs = [run, *alive][:_MAX_RUNS_A_KEY]
        return run


class Runs:
    """The runs that have not faded, of the keys that alerted most recently."""

    def __init__(self, quiet_seconds: float) -> None:
        self._quiet_seconds = quiet_seconds
        self._keys: OrderedDict[object, _Key] = OrderedDict()
        self._count = 0

    def extend(self, likeness: Likeness, latest: Tally) -> Run:
        """Add one alert to its run, or begin a run with it."""
        key = self._keys.get(likeness.key) or self._keys.setdefault(likeness.key, _Key())
        self._keys.move_to_end(likeness.key)
        self._count -= len(key.runs)
        run = key.extend(likeness, latest, self._quiet_seconds)
        self._count += len(key.runs)

        if run.excess.add_alert(key.traffic.evidence_needed(latest.peak)):
            run.trigger = "excess"
        else:
            run.trigger = "extreme" if key.traffic.is_extreme(latest.peak) else None
        return run

    def trim(self, most: int) -> None:
        while self._count > most:
            _, key = self._keys.popitem(last=False)
            self._count -= len(key.runs)

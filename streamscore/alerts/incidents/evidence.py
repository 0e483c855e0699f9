"""Whether alerts are more than the chance ones that every threshold lets through.

Both tests ask the same thing: would this key's normal traffic produce it less than once a month?
"""

import math
from collections import deque
from dataclasses import dataclass

from streamscore.alerts.record import Alert, Traffic

_MONTH_SECONDS = 30 * 86_400
# The excess that the test is tuned to. Below about a third of it, a raised rate is mere drift.
_EXCESS = 20
# However quiet the key, an excess takes four alerts, and a lone one is well past the threshold.
_LEAST_ODDS = _EXCESS**3.5
_LEAST_MARGIN = 10
# For alerts that don't say how much traffic stands behind them.
_ASSUMED_EVENTS_A_SECOND = 100


class KeyTraffic:
    """How busy a key is, as its latest alerts tell."""

    def __init__(self) -> None:
        self.alerts_expected = 0.0
        """How many chance alerts all of its events so far should have raised."""
        self.events_a_month = 0.0
        self._latest: deque[tuple[float, int]] = deque(maxlen=40)
        self._time = -math.inf

    def add(self, alert: Alert) -> None:
        time = alert.time.timestamp()
        traffic = alert.traffic or self._assumed_until(time)
        self.alerts_expected += traffic.events * (1 - alert.threshold)
        self._latest.append((time - traffic.seconds, traffic.events))
        self._time = time
        # Without the earliest quarter, so that an event dated 1970 doesn't make a key look quiet.
        starts, events = zip(*sorted(self._latest)[len(self._latest) // 4 :], strict=True)
        seconds = max(starts[-1], time) - starts[0]
        self.events_a_month = _MONTH_SECONDS * sum(events) / max(seconds, 1.0)

    def is_extreme(self, alert: Alert) -> bool:
        chance = 1 - alert.rank
        return chance * _LEAST_MARGIN < 1 - alert.threshold and chance * self.events_a_month < 1

    def evidence_needed(self, alert: Alert) -> float:
        """A CUSUM passes log(n) by chance at most once in n alerts."""
        return math.log(max(self.events_a_month * (1 - alert.threshold), _LEAST_ODDS))

    def _assumed_until(self, time: float) -> Traffic:
        seconds = min(abs(time - self._time), 3600)
        return Traffic(1 + round(seconds * _ASSUMED_EVENTS_A_SECOND), seconds)


@dataclass(slots=True)
class Excess:
    """Page's CUSUM: the log odds that alerts now come at many times their calibrated rate.

    Its clock is the key's events, not seconds, so a busy hour is no excess.
    """

    alerts_expected: float
    evidence: float = 0.0

    def fade(self, traffic: KeyTraffic) -> None:
        passed = traffic.alerts_expected - self.alerts_expected
        self.evidence = max(self.evidence - (_EXCESS - 1) * passed, 0.0)
        self.alerts_expected = traffic.alerts_expected

    def add_alert(self, needed: float) -> bool:
        # Evidence past what is needed would only keep the excess alive after its end.
        self.evidence = min(self.evidence + math.log(_EXCESS), needed)
        return self.evidence >= needed

"""The scorer as a River anomaly detector."""

from streamscore.river.detector import ReplicatorDetector
from streamscore.river.verdict import Verdict

__all__ = ["ReplicatorDetector", "Verdict"]

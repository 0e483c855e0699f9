"""Which keys get a model of their own, and which share one."""

from dataclasses import dataclass
from functools import cached_property

from streamscore.config.root import Config
from streamscore.training.history import History
from streamscore.training.suitability import LEAST_ROWS


@dataclass(frozen=True)
class Plan:
    """Places in `History.keys`, the busiest first."""

    own: list[int]
    small: list[int]
    """Keys with a scale and a rank of their own, but a pooled model."""
    rare: list[int]
    """Keys that are treated as if they had never been seen."""

    @cached_property
    def routed(self) -> list[int]:
        """The keys of routes 1 and up."""
        return self.own + self.small


def plan_for(history: History, config: Config) -> Plan:
    plan = Plan([], [], [])
    configured = set(map(str, config.model.keys))
    for place in (-history.seen).argsort(kind="stable").tolist():
        key, rows = history.keys[place], len(history.places[place])
        least = LEAST_ROWS if history.names[place] in configured else config.training.own_model_rows
        if not key or (rows >= least and any(key)):
            plan.own.append(place)
        elif rows >= LEAST_ROWS:
            plan.small.append(place)
        else:
            plan.rare.append(place)
    return plan

"""Generated connection events from several services, with incidents planted in them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from streamscore.config.events import EventsConfig

Event = dict[str, str | int | float | None]

EVENTS = EventsConfig(
    key="service",
    features=("duration_ms", "bytes_in", "bytes_out"),
    categorical=("region",),
    time="ts",
)


class Service(NamedTuple):
    """A kind of traffic: its share of all events, and its typical connection."""

    name: str
    share: float
    duration_ms: float
    bytes_in: float
    bytes_out: float
    regions: tuple[str, ...]


SERVICES = (
    Service("web", 0.40, 60, 700, 18_000, ("eu", "us", "asia")),
    Service("api", 0.25, 25, 1_200, 2_500, ("eu", "us", "asia")),
    Service("dns", 0.20, 4, 60, 140, ("eu", "us")),
    Service("login", 0.10, 180, 900, 1_100, ("eu", "us")),
    Service("backup", 0.05, 9_000, 4_000, 6_000_000, ("eu",)),
)


@dataclass(frozen=True)
class Incident:
    name: str
    service: str
    distort: Callable[[Event], Event]
    """The fields in which one of its events differs from a normal one."""


def _scaled(field: str, factor: float) -> Callable[[Event], Event]:
    return lambda event: {field: round(float(event[field] or 0) * factor)}


# Each is ordinary for some other service, so one model for all traffic would be hard put to see it.
INCIDENTS = (
    Incident("data smuggled through DNS", "dns", _scaled("bytes_in", 15)),
    Incident("bulk export through the API", "api", _scaled("bytes_out", 400)),
    Incident("slow requests holding connections", "web", _scaled("duration_ms", 120)),
    Incident("backup sent to a new region", "backup", lambda event: {"region": "asia"}),
)


class Traffic:
    """A seeded source of events. Those of an incident name it in `planted`."""

    def __init__(self, seed: int) -> None:
        self._random = np.random.default_rng(seed)

    def normal(self, count: int, start: float, end: float) -> list[Event]:
        """Events spread evenly between two times, in epoch seconds."""
        chosen = self._random.choice(len(SERVICES), count, p=[each.share for each in SERVICES])
        times = np.linspace(start, end, count, endpoint=False)
        return [self._event(SERVICES[i], time) for i, time in zip(chosen, times, strict=True)]

    def planted(self, incident: Incident, time: float) -> Event:
        service = next(each for each in SERVICES if each.name == incident.service)
        event = self._event(service, time)
        return event | incident.distort(event) | {"planted": incident.name}

    def _event(self, service: Service, time: float) -> Event:
        size, *noise = self._random.standard_normal(4).tolist()
        duration, bytes_in, bytes_out = (float(np.exp(0.45 * size + 0.12 * n)) for n in noise)
        return {
            "ts": round(float(time), 3),
            "service": service.name,
            "region": service.regions[int(self._random.integers(len(service.regions)))],
            "duration_ms": round(service.duration_ms * duration, 1),
            "bytes_in": round(service.bytes_in * bytes_in),
            "bytes_out": round(service.bytes_out * bytes_out),
            "planted": None,
        }

"""Generated connection events from several services, with incidents planted in them."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count as count_up
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from streamscore.config.events import EventsConfig
from streamscore.config.kafka import KafkaConfig
from streamscore.errors import UserError
from streamscore.kafka.records import Outgoing
from streamscore.kafka.sending import open_sender

Event = dict[str, str | int | float | None]

EVENTS = EventsConfig(
    key="service",
    features=("duration_ms", "bytes_in", "bytes_out"),
    categorical=("region",),
    time="ts",
)

HISTORY_EVENTS = 40_000
HISTORY_SECONDS = 7 * 86_400
TICKS_A_SECOND = 10
INCIDENT_TICKS = 10
PLANTED_A_TICK = 3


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


class Generator:
    """A seeded source of events. Those of an incident name it in `planted`."""

    def __init__(self, seed: int) -> None:
        self._random = np.random.default_rng(seed)

    def normal(self, count: int, start: float, end: float) -> list[Event]:
        """Events spread evenly between two times, in epoch seconds."""
        chosen = self._random.choice(len(SERVICES), count, p=[each.share for each in SERVICES])
        times = np.linspace(start, end, count, endpoint=False)
        return [self._event(SERVICES[i], at) for i, at in zip(chosen, times, strict=True)]

    def planted(self, incident: Incident, at: float) -> Event:
        service = next(each for each in SERVICES if each.name == incident.service)
        event = self._event(service, at)
        return event | incident.distort(event) | {"planted": incident.name}

    def _event(self, service: Service, at: float) -> Event:
        size, *noise = self._random.standard_normal(4).tolist()
        duration, bytes_in, bytes_out = (float(np.exp(0.45 * size + 0.12 * n)) for n in noise)
        return {
            "ts": round(float(at), 3),
            "service": service.name,
            "region": service.regions[int(self._random.integers(len(service.regions)))],
            "duration_ms": round(service.duration_ms * duration, 1),
            "bytes_in": round(service.bytes_in * bytes_in),
            "bytes_out": round(service.bytes_out * bytes_out),
        }


def history() -> list[Event]:
    """A week of normal events, up to the present."""
    now = time.time()
    return Generator(seed=0).normal(HISTORY_EVENTS, now - HISTORY_SECONDS, now)


def write_history(path: Path) -> None:
    if path.suffix not in (".jsonl", ".ndjson", ".json"):
        raise UserError(f"The history is written as JSON Lines, so name it {path.stem}.jsonl.")
    try:
        path.write_bytes(msgspec.json.Encoder().encode_lines(history()))
    except OSError as error:
        raise UserError(f"Can't write {path}: {error.strerror}.") from None


def live(rate: int, seconds: float, stop: threading.Event) -> Iterator[list[Event]]:
    """Events as they happen, ten lists a second. `seconds` may be infinite.

    The incidents take turns, a minute apart, or closer if that is needed to fit them all in.
    """
    generator, start = Generator(seed=1), time.time()
    ticks = seconds * TICKS_A_SECOND
    turn = max(int(min(60, seconds / len(INCIDENTS)) * TICKS_A_SECOND), 1)
    for tick in count_up():
        since, until = start + tick / TICKS_A_SECOND, start + (tick + 1) / TICKS_A_SECOND
        if tick >= ticks or stop.wait(until - time.time()):
            return
        due = (tick + 1) * rate // TICKS_A_SECOND - tick * rate // TICKS_A_SECOND
        events = generator.normal(due, since, until)
        if 0 <= tick % turn - turn // 2 < INCIDENT_TICKS:
            incident = INCIDENTS[tick // turn % len(INCIDENTS)]
            events += [generator.planted(incident, until) for _ in range(PLANTED_A_TICK)]
        yield events


def send_traffic(
    kafka: KafkaConfig, rate: int, seconds: float, stop: threading.Event, sent: Counter[str | None]
) -> None:
    """Send live events to the events topic, and count them in `sent` by incident."""
    if kafka.format != "json":
        raise UserError(f"The generated events are JSON, but `kafka.format` is {kafka.format}.")
    topic = kafka.topics.events
    with open_sender(kafka, topic) as send:
        for events in live(rate, seconds, stop):
            send([Outgoing(topic, None, msgspec.json.encode(event)) for event in events])
            sent.update(map(planted_in, events))


def planted_in(event: Event) -> str | None:
    return str(event["planted"]) if "planted" in event else None

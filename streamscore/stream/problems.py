"""Log lines for events that don't match their schema, a minute apart however many there are."""

import logging
import math
from collections import defaultdict
from collections.abc import Hashable

from streamscore.events.batch import Refusal
from streamscore.kafka.records import Record
from streamscore.stream.drift.absences import Vanished

log = logging.getLogger(__name__)

QUIET_SECONDS = 60


class ProblemLog:
    def __init__(self) -> None:
        self._told_at: dict[Hashable, float] = defaultdict(lambda: -math.inf)
        self._untold: dict[Hashable, int] = defaultdict(int)

    def unreadable(
        self, refusal: Refusal, count: int, example: Record, *, quote: bool, now: float
    ) -> None:
        """A refusal's message may hold a value from the event, so it shows only with `quote`."""
        kind = (refusal.cause, refusal.field)
        self._untold[kind] += count
        if not self._is_due(kind, now):
            return
        count = self._untold.pop(kind)
        log.warning(
            "%s unreadable event(s) became dead letters: %s%s, as at %s[%d] offset %d%s",
            f"{count:,}",
            refusal.cause,
            f" in field `{refusal.field}`" if refusal.field else "",
            example.topic,
            example.partition,
            example.offset,
            f": {refusal.message}" if quote else ".",
            extra={
                "count": count,
                "cause": refusal.cause,
                "field": refusal.field,
                "topic": example.topic,
                "partition": example.partition,
                "offset": example.offset,
            },
        )

    def vanished(self, vanished: Vanished, now: float) -> None:
        if self._is_due(vanished.field, now):
            log.warning(
                "The field `%s` is usually present, but model `%s` now scores events that lack "
                "it. Has it been renamed or removed?",
                *vanished,
                extra={"cause": "vanished", "field": vanished.field, "model": vanished.model},
            )

    def _is_due(self, kind: Hashable, now: float) -> bool:
        due = now - self._told_at[kind] >= QUIET_SECONDS
        if due:
            self._told_at[kind] = now
        return due

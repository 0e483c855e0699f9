"""A detector's work when it has no bundle: a learner for each key, and one for all the rest."""

from collections import OrderedDict
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from streamscore.bundle.bundle import OTHER_KEYS
from streamscore.events.batch import Key
from streamscore.events.dicts import Event, Row
from streamscore.events.keys import key_name
from streamscore.events.sources import read_pieces
from streamscore.river.fields import InferredFields, NamedFields
from streamscore.river.learner import Learner, Policy
from streamscore.river.verdict import NO_OPINION, Verdict

_POOL_FIRST_FIT, _KEY_FIRST_FIT = 8, 64
_NEWCOMERS_PER_KEY = 10


class Online:
    def __init__(
        self, fields: NamedFields | InferredFields, policy: Policy, max_keys: int, keyed: bool
    ) -> None:
        self._fields, self._policy, self._max_keys = fields, policy, max_keys
        self._pool = Learner(OTHER_KEYS if keyed else key_name(()), policy, _POOL_FIRST_FIT)
        self._own: dict[Key, Learner] = {} if keyed else {(): self._pool}
        self._newcomers: OrderedDict[Key, Learner] = OrderedDict()
        """Keys that have too few events for a model, the one seen longest ago first."""

    def rank(self, event: Event) -> float:
        if (row := self._fields.read(event)) is None:
            return NO_OPINION
        key, numbers, categories = row
        snapshot = self._own.get(key, self._pool).snapshot
        return NO_OPINION if snapshot is None else snapshot.rank(numbers, categories)

    def ranks(self, data: object) -> NDArray[np.float64]:
        return np.fromiter(map(self.rank, events_of(data)), np.float64)

    def explain(self, event: Event) -> Verdict | None:
        if (row := self._fields.read(event)) is None:
            return None
        if (snapshot := self._own.get(row[0], self._pool).snapshot) is None:
            return None
        return snapshot.explain(row, self._fields, self._policy.threshold, row[0] not in self._own)

    def learn(self, event: Event) -> None:
        self._fields.notice(event)
        if (row := self._fields.read(event)) is None:
            return
        if (learner := self._own.get(row[0])) is not None:
            learner.learn(row)
            return
        self._pool.learn(row)
        if len(self._own) < self._max_keys:
            self._learn_newcomer(row)

    def learners(self) -> list[Learner]:
        return list(dict.fromkeys([self._pool, *self._own.values()]))

    def _learn_newcomer(self, row: Row) -> None:
        key = row[0]
        learner = self._newcomers.pop(key, None) or Learner(
            key_name(key), self._policy, _KEY_FIRST_FIT
        )
        learner.learn(row)
        (self._own if learner.snapshot else self._newcomers)[key] = learner
        if len(self._newcomers) > _NEWCOMERS_PER_KEY * self._max_keys:
            self._newcomers.popitem(last=False)


def events_of(data: object) -> Iterator[Event]:
    for piece in read_pieces(data):
        yield from piece.events(range(len(piece)))

"""The River estimator."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from river import base

from streamscore.bundle.bundle import Bundle
from streamscore.bundle.storage import FORMAT
from streamscore.config import parse_config
from streamscore.config.events import EventsConfig
from streamscore.errors import UserError
from streamscore.events.dicts import Event
from streamscore.river.fields import InferredFields, NamedFields
from streamscore.river.learner import Policy
from streamscore.river.online import Online, events_of
from streamscore.river.pretrained import Pretrained
from streamscore.river.verdict import Verdict

_LEAST_WINDOW = 100


class ReplicatorDetector(base.AnomalyDetector):
    """Scores events with replicator neural networks, one model for each key.

    The score is a rank from 0 to 1: the share of the key's past events that were less odd.

    Parameters
    ----------
    bundle
        A trained bundle or a folder of them. The detector then gives the service's numbers and
        learns nothing. Without one it learns online, as the other parameters say.
    key
        The field, or fields, whose values each get their own model.
    features
        The numeric fields. By default every number is one, and every text is a category.
    categorical
        Fields that are categories, even if their values are numbers.
    window
        How many recent events each key remembers.
    threshold
        The rank above which an event alerts. A run of such events is a shift, and is not learned.
    accept_shift_after
        After this many events a shift is logged and learned. None waits for `accept_shift`.
    max_keys
        How many keys get their own model. The others share one.
    networks
        How many networks make a model. By default, as many as the robust preset has.
    seed
        The same events and seed give the same scores.

    Examples
    --------
    >>> detector = ReplicatorDetector()
    >>> for count in range(500):
    ...     detector.learn_one({"sent": 100 + count % 50, "received": 200 + 2 * (count % 50)})
    >>> detector.score_one({"sent": 120, "received": 240}) > 0.999
    False
    >>> verdict = detector.explain_one({"sent": 120, "received": 9000})
    >>> verdict.alert, verdict.reasons[0].feature
    (True, 'received')
    """

    def __init__(
        self,
        bundle: Bundle | str | Path | None = None,
        key: str | Sequence[str] | None = None,
        features: Sequence[str] | None = None,
        categorical: Sequence[str] | None = None,
        window: int = 6000,
        threshold: float = 0.999,
        accept_shift_after: int | None = 10_000,
        max_keys: int = 1000,
        networks: int | None = None,
        seed: int = 0,
    ) -> None:
        self.bundle, self.key = bundle, key or None
        # As lists, since River can't clone an empty tuple.
        self.features = None if features is None else list(_names(features))
        self.categorical = None if categorical is None else list(_names(categorical))
        self.window, self.threshold, self.accept_shift_after = window, threshold, accept_shift_after
        self.max_keys, self.networks, self.seed = max_keys, networks, seed
        if bundle is not None and (key or self.features or self.categorical):
            raise UserError("A bundle names its own key and features. Give it alone.")
        self._engine = self._online() if bundle is None else Pretrained(bundle)

    def score_one(self, x: Event) -> float:
        """The event's rank, or 0 if there is no model yet or it has none of the features."""
        return self._engine.rank(x)

    def explain_one(self, x: Event) -> Verdict | None:
        """The rank with its outlier factor, cluster and reasons, or None where there is none."""
        return self._engine.explain(x)

    def score_many(self, X: object) -> NDArray[np.float64]:  # noqa: N803
        """The rank of each row of a pandas, polars or Arrow frame."""
        return self._engine.ranks(X)

    def learn_one(self, x: Event) -> None:
        self._engine.learn(x)

    def learn_many(self, X: object) -> None:  # noqa: N803
        """The same as `learn_one` on each row in turn."""
        for event in events_of(X):
            self._engine.learn(event)

    @property
    def shifts(self) -> dict[str, int]:
        """The keys whose alerts are being withheld from learning, and for how many events."""
        lengths = {learner.name: learner.gate.shift_length for learner in self._engine.learners()}
        return {name: length for name, length in lengths.items() if length}

    def accept_shift(self, key: str | None = None) -> None:
        """Learn a shift as the new normal now: that of one key in `shifts`, or all of them."""
        learners = [each for each in self._engine.learners() if key in (None, each.name)]
        if key is not None and not learners:
            raise UserError(f"No key is named {key!r}. `shifts` gives the names.")
        for learner in learners:
            learner.accept_shift()

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_format": FORMAT}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if (found := state.pop("_format")) > FORMAT:
            raise UserError(
                f"This detector was pickled with model format {found}, which is newer than "
                f"{FORMAT}. Upgrade streamscore."
            )
        self.__dict__.update(state)

    def _online(self) -> Online:
        if not isinstance(self.window, int | np.integer) or self.window < _LEAST_WINDOW:
            raise UserError(f"`window` must be a whole number of events, at least {_LEAST_WINDOW}.")
        if not 0.9 <= self.threshold < 1:
            raise UserError("`threshold` is a rank: at least 0.9, and below 1.")
        if self.accept_shift_after is not None and self.accept_shift_after < 1:
            raise UserError("`accept_shift_after` must be at least 1 event, or None for never.")
        model = parse_config({"model": {"networks": self.networks, "seed": self.seed or 0}}).model
        policy = Policy(
            self.window,
            self.threshold,
            self.accept_shift_after,
            model.for_key(None),
            model.seed,
            skips_clocks=self.features is None,
        )
        key, categorical = _names(self.key), _names(self.categorical)
        if self.features is None:
            return Online(InferredFields(key, categorical), policy, self.max_keys, bool(key))
        events = EventsConfig(features=_names(self.features), categorical=categorical, key=key)
        return Online(NamedFields(events), policy, self.max_keys, bool(key))


def _names(given: str | Sequence[str] | None) -> tuple[str, ...]:
    if given is None:
        return ()
    return (given,) if isinstance(given, str) else tuple(map(str, given))

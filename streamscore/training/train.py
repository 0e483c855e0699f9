"""From a history to a bundle."""

from collections.abc import Iterable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import replace

import msgspec
import numpy as np

from streamscore.bundle.bundle import Bundle
from streamscore.bundle.names import find_key
from streamscore.config.root import Config
from streamscore.events.chunk import Chunk
from streamscore.events.sources import read_batches
from streamscore.model import fitting
from streamscore.scoring.cores import usable_cores
from streamscore.training.assembly import assemble, check_thresholds
from streamscore.training.history import History
from streamscore.training.incidents import IncidentFinder
from streamscore.training.learning import Fit, Learned, Learner
from streamscore.training.plan import Plan, plan_for
from streamscore.training.pools import SmallKeyPool, like_unknown_keys
from streamscore.training.progress import Progress, silently
from streamscore.training.reading import read_history

_FEW_MODELS, _FEW_ROWS = 10, 500


def train(
    data: object, config: Config, progress: Progress | None = None, *, fit: Fit = fitting.fit
) -> Bundle:
    """Train on anything that `read_batches` reads. Every model comes from a call of `fit`."""
    chunks = read_batches(data, config.require_events(), config.files)
    return train_chunks(chunks, config, progress, fit=fit)


def train_chunks(
    chunks: Iterable[Chunk],
    config: Config,
    progress: Progress | None = None,
    *,
    fit: Fit = fitting.fit,
) -> Bundle:
    progress = progress or silently
    history = read_history(chunks, config, progress)
    plan = plan_for(history, config)
    for name in config.model.keys:
        find_key(name, history.names, "model.keys")
    check_thresholds(config, history, plan)
    threads = ThreadPoolExecutor(usable_cores())
    try:
        learned = _Trainer(history, plan, config, fit).learn_routes(threads, progress)
    finally:
        threads.shutdown(cancel_futures=True)  # Ctrl-C must not wait for every queued key.
    return assemble(config, history, plan, learned)


class _Trainer:
    def __init__(self, history: History, plan: Plan, config: Config, fit: Fit) -> None:
        self._history, self._plan, self._config, self._fit = history, plan, config, fit
        self._finder = IncidentFinder(config, history.names)

    def learn_routes(self, threads: Executor, progress: Progress) -> list[Learned]:
        """In the order of the routes: unknown keys, keys with their own model, small keys."""
        routes = len(self._plan.own) + len(self._plan.small)
        progress("Training", 0, routes)
        known: list[Learned] = []
        own = threads.map(self._own, self._plan.own)
        for stage in (own, self._small(threads)):
            for learned in stage:
                known.append(learned)
                progress("Training", len(known), routes)
        return [self._unknown(known), *known]

    def _own(self, key: int) -> Learned:
        history, learner = self._history, self._learner(key)
        learned = learner.learn(history.rows, history.places[key])
        places = learned.places
        numbers, times = history.rows.numbers[places], history.times[places]
        if incidents := self._finder.find(key, numbers, times, learned.factors):
            set_aside = np.any([incident.members for incident in incidents], axis=0)
            return replace(learner.learn(history.rows, places[~set_aside]), incidents=incidents)
        return learned

    def _small(self, threads: Executor) -> Iterable[Learned]:
        if keys := [self._history.places[key] for key in self._plan.small]:
            pool = SmallKeyPool(self._learner(None), self._history.rows, keys, threads)
            yield from threads.map(pool.learn, keys)

    def _unknown(self, known: Sequence[Learned]) -> Learned:
        history = self._history
        if not self._config.require_events().key_fields:
            return replace(known[0], incidents=())  # No event will take this route.
        rare = [history.places[key] for key in self._plan.rare]
        places = like_unknown_keys(rare, [each.places for each in known], self._config.model.seed)
        return self._learner(None).learn(history.rows, places)

    def _learner(self, key: int | None) -> Learner:
        """For a key's own model, or with None for a pooled one."""
        model, history = self._config.model, self._history
        settings = model.for_key(None if key is None else history.names[key])
        if settings.every:
            rows = int(history.seen.sum() if key is None else history.seen[key])
            settings = msgspec.structs.replace(settings, sample_size=-(-rows // settings.every))
        thorough = key is not None and (settings.preset == "paper" or self._is_cheap(key))
        return Learner(self._fit, settings, model.seed, thorough)

    def _is_cheap(self, key: int) -> bool:
        """Whether five fits for this key would hardly be felt."""
        few = len(self._plan.own) <= _FEW_MODELS and self._history.seen[key] < _FEW_ROWS
        return bool(few or len(self._history.keys) == 1)

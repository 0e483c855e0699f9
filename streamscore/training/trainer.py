"""Learning every route, on all cores."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import replace

import msgspec
import numpy as np

from streamscore.config.root import Config
from streamscore.model.stack import ModelStack
from streamscore.training.history import History
from streamscore.training.incidents import IncidentFinder, confirmed
from streamscore.training.learning import Fit, Learned, Learner, score
from streamscore.training.plan import Plan
from streamscore.training.pools import SmallKeyPool, like_unknown_keys
from streamscore.training.progress import Progress
from streamscore.training.steps import Sample, samples_of

MODEL_BYTES = 256 * 2**20
"""For all own models together. The quieter keys that don't fit share the small keys' model."""
_FEW_KEYS, _FEW_ROWS = 10, 500


class Trainer:
    def __init__(self, history: History, config: Config, fit: Fit, threads: Executor) -> None:
        self._history, self._config, self._fit, self._threads = history, config, fit, threads
        self._finder = IncidentFinder(config, history.names)

    def learn_routes(self, plan: Plan, progress: Progress) -> list[Learned]:
        """In the order of the routes: that of unknown keys, then `plan.routed`."""
        known: list[Learned] = []
        progress("Training", 0, len(plan.routed))
        for learned in self._known(plan):
            known.append(learned)
            progress("Training", len(known), len(plan.routed))
        return [self._unknown(plan, known), *known]

    def _known(self, plan: Plan) -> Iterator[Learned]:
        history, own, size = self._history, 0, 0
        samples = samples_of(history.rows.numbers, [history.places[key] for key in plan.routed])
        for learned in self._threads.map(self._own, plan.own, samples):
            yield learned
            own, size = own + 1, size + learned.model.words.nbytes
            if size > MODEL_BYTES:
                break
        if small := samples[own:]:
            pool = SmallKeyPool(self._learner(None), history.rows, small, self._threads)
            yield from self._threads.map(pool.learn, small)

    def _own(self, key: int, sample: Sample) -> Learned:
        history, learner = self._history, self._learner(key)
        learned = learner.learn(history.rows, sample)
        arrival = np.argsort(learned.places)
        places = learned.places[arrival]
        numbers, times = history.rows.numbers[places], history.times[places]
        suspects, normal_share = self._finder.find(key, numbers, times, learned.factors[arrival])
        while suspects:
            aside = places[np.any([suspect.members for suspect in suspects], axis=0)]
            rest = learned.places[~np.isin(learned.places, aside)]
            without = learner.learn(history.rows, *samples_of(history.rows.numbers, [rest]))
            factors, _ = score(ModelStack.of([without.model]), history.rows.take(places))
            incidents = confirmed(suspects, normal_share, factors, without.held_out)
            if len(incidents) == len(suspects):
                return replace(without, incidents=incidents)
            suspects = incidents
        return learned

    def _unknown(self, plan: Plan, known: Sequence[Learned]) -> Learned:
        if not self._config.require_events().key_fields:
            return replace(known[0], incidents=())  # No event will take this route.
        rare = [self._history.places[key] for key in plan.rare]
        places = like_unknown_keys(rare, [each.places for each in known], self._config.model.seed)
        (sample,) = samples_of(self._history.rows.numbers, [places])
        return self._learner(None).learn(self._history.rows, sample)

    def _learner(self, key: int | None) -> Learner:
        """For a key's own model, or with None for a pooled one."""
        model, history = self._config.model, self._history
        settings = model.for_key(None if key is None else history.names[key])
        rows = int(history.seen.sum() if key is None else history.seen[key])
        if settings.every:
            settings = msgspec.structs.replace(settings, sample_size=-(-rows // settings.every))
        keys = len(history.keys)
        is_cheap = keys == 1 or (keys <= _FEW_KEYS and rows < _FEW_ROWS)
        thorough = key is not None and (is_cheap or settings.preset == "paper")
        return Learner(self._fit, settings, model.seed, thorough)

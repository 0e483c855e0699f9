"""A model and its calibration, fitted to the events that one key remembers."""

from collections.abc import Sequence
from itertools import compress, repeat

import numpy as np

from streamscore.alerts.record import Reason
from streamscore.config.model import ModelSettings
from streamscore.events.dicts import Row
from streamscore.model.calibration import fit_curve, rank_on, ranks_on
from streamscore.model.compiled import compiled
from streamscore.model.fitting import fit_recipes
from streamscore.model.kernel import score_event
from streamscore.model.layout import Words
from streamscore.model.presets import recipes_for
from streamscore.model.recipe import Adam, Recipe
from streamscore.model.rows import ABSENT, UNSEEN, Codes, Reals, Rows
from streamscore.model.stack import ModelStack
from streamscore.river.fields import InferredFields, NamedFields
from streamscore.river.table import Table
from streamscore.river.verdict import Verdict
from streamscore.scoring.reasons import REASONS

_MOST_FITTED_ROWS = 1000
_EFFORT = 0.12
"""The share of offline training's steps. Fits are frequent, and the stream waits for each."""
_NEGLIGIBLE_SHARE = 1e-9
_NO_CODES = np.empty(0, np.int32)


class Snapshot:
    """Features that appear after it was fitted are ignored."""

    def __init__(self, table: Table, settings: ModelSettings, seed: int) -> None:
        self._width = table.numbers.shape[1]
        self._vocabularies = [
            {name: code for code, name in enumerate(dict.fromkeys(column))} | {None: ABSENT}
            for column in table.categories.T
        ]
        order = np.random.default_rng(seed).permutation(len(table))
        fitted, held_out = np.split(order, [min(2 * len(table) // 3, _MOST_FITTED_ROWS)])
        recipes = list(map(_hurried, recipes_for(settings, _MOST_FITTED_ROWS)))
        self._stack = ModelStack.of([fit_recipes(self._rows(table[fitted]), recipes, seed)])
        self._curve = fit_curve(self._score(self._rows(table[held_out]))[0])

    def rank(self, numbers: list[float], categories: Sequence[str | None]) -> float:
        codes = _NO_CODES
        if self._vocabularies:
            found = map(dict.get, self._vocabularies, categories, repeat(UNSEEN))
            codes = np.array(list(found), np.int32)
        return _rank(self._stack.words, self._curve, np.array(numbers), self._width, codes)

    def ranks(self, table: Table) -> Reals:
        return ranks_on(self._curve, self._score(self._rows(table))[0])

    def explain(
        self, row: Row, fields: NamedFields | InferredFields, threshold: float, fallback: bool
    ) -> Verdict:
        rows, slots = self._rows(Table.of([row])), np.zeros(1, np.int32)
        factors, clusters = self._score(rows)
        rank = rank_on(self._curve, factors[0])
        absent = [*np.isnan(row[1]), *(name is None for name in row[2])]
        return Verdict(
            rank=rank,
            alert=rank > threshold,
            outlier_factor=float(factors[0]),
            cluster=int(clusters[0]),
            code=tuple(self._stack.codes(clusters, slots)[0]),
            fallback=fallback,
            missing=tuple(compress(fields.numeric + fields.categorical, absent)),
            reasons=self._reasons(row, rows, fields),
        )

    def _reasons(
        self, row: Row, rows: Rows, fields: NamedFields | InferredFields
    ) -> tuple[Reason, ...]:
        numbers, codes, shares = self._stack.explain(rows, np.zeros(1, np.int32))
        usual = [
            next(name for name, code in vocabulary.items() if code == wanted)
            for vocabulary, wanted in zip(self._vocabularies, codes[0], strict=True)
        ]
        names = fields.numeric[: self._width] + fields.categorical
        observed = [*row[1][: self._width], *row[2]]
        reasons = map(Reason, names, observed, [*numbers[0].tolist(), *usual], shares[0].tolist())
        leading = sorted(reasons, key=lambda reason: -reason.share)[:REASONS]
        return tuple(reason for reason in leading if reason.share > _NEGLIGIBLE_SHARE)

    def _rows(self, table: Table) -> Rows:
        codes = np.empty((len(table), len(self._vocabularies)), np.int32)
        for feature, vocabulary in enumerate(self._vocabularies):
            codes[:, feature] = list(
                map(vocabulary.get, table.categories[:, feature], repeat(UNSEEN))
            )
        return Rows(table.numbers[:, : self._width], codes)

    def _score(self, rows: Rows) -> tuple[Reals, Codes]:
        return self._stack.score(rows, np.zeros(len(rows.numbers), np.int32))


def _hurried(recipe: Recipe) -> Recipe:
    assert isinstance(recipe.optimiser, Adam)
    steps = round(recipe.optimiser.steps * _EFFORT)
    return recipe._replace(optimiser=recipe.optimiser._replace(steps=steps))


@compiled
def _rank(words: Words, curve: Reals, numbers: Reals, width: int, codes: Codes) -> float:
    return rank_on(curve, score_event(words, numbers[:width], codes, 0)[0])

"""What curation returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone

from streamscore.config import Config, parse_config
from streamscore.config.curation import Selection
from streamscore.curation.classes import NO_CLASS, Classes, Floats, Indices, Mask, sample
from streamscore.curation.compact import CompactClassifier
from streamscore.curation.encoding import Encoding
from streamscore.curation.features import as_array
from streamscore.curation.imputation import fill_gaps
from streamscore.curation.networks import Classifier, fitted, smallest_network
from streamscore.curation.selection import BANDS, band_of, select
from streamscore.curation.summary import ClassSummary, summarise
from streamscore.curation.table import Table
from streamscore.curation.verdicts import Judgement, Verdict, rank_and_name
from streamscore.errors import UserError
from streamscore.events.batch import Coded


@dataclass(frozen=True, repr=False, eq=False)
class Curation:
    """Arrays in input order. Without a label, a row's class is its key."""

    table: Table
    config: Config
    class_names: Sequence[str]
    classes: Classes
    judgement: Judgement
    similarity: Floats
    """Average similarity to the rest of the class."""

    @property
    def typicality(self) -> Floats:
        """From 0 to 1. NaN for a row that can't be judged."""
        return self.judgement.typicality

    @property
    def outlier(self) -> Mask:
        return self.judgement.outlier

    @cached_property
    def selected(self) -> Mask:
        return self.select(self.config.curation.select)

    def select(self, how: Selection, share: float | None = None) -> Mask:
        """Another selection from the same scores."""
        share = self.config.curation.share if share is None else share
        settings = parse_config({"curation": {"select": how, "share": share}}).curation
        return select(self.typicality, self.classes, self.outlier, settings)

    @property
    def class_rank(self) -> Indices:
        """1 for the most typical row of a class. 0 for a row with no class."""
        return self._standing[0]

    @cached_property
    def verdict(self) -> NDArray[np.object_]:
        return _named([verdict.name.lower() for verdict in Verdict], self._standing[1])

    @cached_property
    def band(self) -> NDArray[np.object_]:
        return _named(BANDS, band_of(self.typicality))

    @cached_property
    def likeliest(self) -> NDArray[np.object_] | None:
        """The class with the highest output. None unless a classifier judged the rows."""
        likeliest = self.judgement.likeliest
        return None if likeliest is None else _named(self.class_names, likeliest)

    @cached_property
    def summary(self) -> list[ClassSummary]:
        return summarise(
            self.class_names,
            self.classes,
            self.typicality,
            self.similarity,
            self._standing[1],
            self.selected,
        )

    def compact_classifier(
        self, classifier: Classifier | None = None, *, rows: Mask | None = None
    ) -> CompactClassifier:
        """Train on `rows`, by default the selection: a tiny network, or a copy of `classifier`."""
        if self.table.label is None:
            raise UserError("A classifier needs classes to learn. Curate with a label.")
        rows = self.selected if rows is None else np.asarray(rows)
        if rows.dtype != bool or rows.shape != self.classes.shape:
            raise UserError("`rows` is a mask: True or False for each row of the data.")
        seed = self.config.model.seed
        chosen = np.flatnonzero(rows & (self.classes != NO_CLASS))
        limit = self.config.curation.training_rows
        chosen = sample(self.classes, chosen, limit, np.random.default_rng(seed))
        learned, targets = np.unique(self.classes[chosen], return_inverse=True)
        if len(learned) < 2:
            raise UserError("A classifier needs rows of two or more classes. Select more rows.")
        encoding = Encoding.fit(self.table.features)
        inputs = encoding.encode(self.table.features, chosen)
        if classifier is None:
            model = smallest_network(inputs, targets.astype(np.int32), seed)
        else:
            model = fitted(clone(classifier), inputs, targets)
        names = tuple(self.class_names[code] for code in learned)
        return CompactClassifier(model, names, encoding, self.table.reading)

    def impute(self) -> dict[str, NDArray[Any]]:
        """Each feature that has gaps, with them filled."""
        return fill_gaps(self.table.features, ~self.table.refused, self.config.model.seed)

    @cached_property
    def _standing(self) -> tuple[Indices, Indices]:
        places, verdicts = rank_and_name(self.judgement, self.classes)
        verdicts[self.table.refused] = Verdict.REFUSED
        return places, verdicts


def _named(names: Sequence[str], codes: NDArray[np.integer]) -> NDArray[np.object_]:
    """A code just before the first name or just past the last has none."""
    return as_array(Coded(codes.astype(np.int32), [*names, None]))

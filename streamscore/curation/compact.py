"""A small classifier, trained on a selection."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from streamscore.config import Config
from streamscore.curation.classes import Floats
from streamscore.curation.encoding import Encoding
from streamscore.curation.features import as_array
from streamscore.curation.networks import Classifier
from streamscore.curation.table import Table
from streamscore.events.batch import Coded


@dataclass(frozen=True)
class CompactClassifier:
    """Holds none of the rows it was trained on, and can be pickled."""

    model: Classifier
    classes: tuple[str, ...]
    """The labels as text, in the order of `predict_proba`'s columns."""
    encoding: Encoding
    config: Config

    def predict_proba(self, data: object) -> Floats:
        table = Table.read(data, self.config)
        table.require_readable()
        rows = np.arange(table.features.rows)
        return self.encoding.apply(self.model.predict_proba, table.features, rows)

    def predict(self, data: object) -> NDArray[np.object_]:
        likeliest = self.predict_proba(data).argmax(axis=1)
        return as_array(Coded(likeliest, self.classes))

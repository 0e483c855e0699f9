"""Typicality without labels: each row's rank under the replicator model of its own key."""

import numpy as np
from msgspec.structs import replace

from streamscore.config import Config
from streamscore.curation.classes import Floats
from streamscore.curation.features import is_absent
from streamscore.curation.table import Table
from streamscore.events.batch import Batch
from streamscore.scoring.scorer import Scorer
from streamscore.training.train import train_chunks


def replicator_ranks(table: Table, config: Config) -> Floats:
    # Whoever read the table decides what a refused row means, and no threshold is needed.
    training = replace(config.training, allow_refused=True)
    scorer = Scorer(train_chunks(table.chunks, replace(config, training=training, alerts=None)))
    ranks = np.concatenate([_ranks(scorer, chunk.batch) for chunk in table.chunks])
    ranks[np.isnan(ranks) & ~table.refused] = 1.0  # A row of nothing but gaps is least typical.
    return ranks


def _ranks(scorer: Scorer, batch: Batch) -> Floats:
    """The rows of a past incident alert whatever their rank, so none of them is typical."""
    scores = scorer.score_batch(batch)
    return np.where(is_absent(scores.known_group), scores.rank, 1.0)

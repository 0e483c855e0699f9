"""Typicality without labels: each row's rank under the replicator model of its own key."""

import numpy as np
from msgspec.structs import replace

from streamscore.config import Config
from streamscore.curation.classes import Floats
from streamscore.curation.table import Table
from streamscore.scoring.scorer import Scorer
from streamscore.training.train import train_chunks


def replicator_ranks(table: Table, config: Config) -> Floats:
    # Whoever read the table decides what a refused row means, and no threshold is needed.
    training = replace(config.training, allow_refused=True)
    scorer = Scorer(train_chunks(table.chunks, replace(config, training=training, alerts=None)))
    return np.concatenate([scorer.score_batch(chunk.batch).rank for chunk in table.chunks])

"""From a history to a bundle."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

from streamscore.bundle.bundle import Bundle
from streamscore.bundle.names import find_key
from streamscore.config.root import Config
from streamscore.events.chunk import Chunk
from streamscore.events.sources import read_batches
from streamscore.model import fitting
from streamscore.scoring.cores import usable_cores
from streamscore.training.assembly import Draft, assemble, check_thresholds
from streamscore.training.history import History
from streamscore.training.learning import Fit
from streamscore.training.plan import plan_for
from streamscore.training.progress import Progress, silently
from streamscore.training.reading import read_history
from streamscore.training.trainer import Trainer


def train(
    data: object, config: Config, progress: Progress | None = None, *, fit: Fit = fitting.fit
) -> Bundle:
    """Train on anything that `read_batches` reads. Every model comes from a call of `fit`."""
    chunks = read_batches(data, config.require_events(), config.files, whole_rows=False)
    return train_chunks(chunks, config, progress, fit=fit)


def train_chunks(
    chunks: Iterable[Chunk],
    config: Config,
    progress: Progress | None = None,
    *,
    fit: Fit = fitting.fit,
) -> Bundle:
    progress = progress or silently
    # The sample is let go before the models are stacked, which holds them twice.
    draft = _learn(read_history(chunks, config, progress), config, progress, fit)
    return draft.finished()


def _learn(history: History, config: Config, progress: Progress, fit: Fit) -> Draft:
    plan = plan_for(history, config)
    for name in config.model.keys:
        find_key(name, history.names, "model.keys")
    check_thresholds(config, history, plan)
    threads = ThreadPoolExecutor(usable_cores())
    try:
        learned = Trainer(history, config, fit, threads).learn_routes(plan, progress)
    finally:
        threads.shutdown(cancel_futures=True)  # Ctrl-C must not wait for every queued key.
    return assemble(config, history, plan, learned)

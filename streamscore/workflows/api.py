"""Training as the Python API offers it."""

from pathlib import Path
from typing import Any

from streamscore.bundle.bundle import Bundle
from streamscore.config import Config
from streamscore.training import train as training
from streamscore.training.api import config_from
from streamscore.training.progress import Progress


def train(
    data: object,
    config: Config | str | Path | None = None,
    *,
    curate: bool = False,
    progress: Progress | None = None,
    **settings: Any,
) -> Bundle:
    """Train one model for each key of a path, a frame, a dict of columns or a list of dicts.

    The settings are `features`, `categorical`, `key`, `time`, `preset`, `seed` and
    `allow_refused`, or any section of the config as a dict, such as `alerts={"rank": 0.99}`.
    They override those of `config`.
    """
    chosen = (
        config_from(config, **settings) if settings or not isinstance(config, Config) else config
    )
    if curate:
        from streamscore.workflows.curated_training import train_curated

        return train_curated(data, chosen, progress)
    return training.train(data, chosen, progress)

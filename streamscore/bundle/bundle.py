"""One trained version: everything that scoring needs, and what training found."""

import logging
import secrets
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray

from streamscore.bundle.routes import Routes
from streamscore.bundle.statistics import Clusters, Recent, Statistics
from streamscore.config.alerts import AlertsConfig
from streamscore.config.events import EventsConfig
from streamscore.config.files import FilesConfig
from streamscore.config.model import ModelConfig
from streamscore.events.batch import Key
from streamscore.events.keys import key_name
from streamscore.model.stack import ModelStack

OTHER_KEYS = "(other keys)"


class Group(msgspec.Struct, frozen=True):
    """Rows of the history that were set aside as a past incident."""

    name: str
    route: int
    ranges: dict[str, tuple[float, float]]
    share: float
    """Of its key's rows."""
    since: float | None
    until: float | None


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    """The part of a bundle that people can read."""

    version: str
    trained: datetime
    events: EventsConfig
    files: FilesConfig = FilesConfig()
    model: ModelConfig
    alerts: AlertsConfig
    rows: int
    """The rows that were learned from: neither refused nor excluded."""
    refused_rows: int
    excluded_rows: int
    distinct_keys: int
    days: float | None
    until: float | None
    """How long the history lasted and when it ended, where events have a time."""
    groups: tuple[Group, ...]
    keys: tuple[Key | None, ...]
    """By route. The first is None."""
    vocabularies: tuple[tuple[str, ...], ...]


@dataclass(frozen=True, repr=False, eq=False)
class Bundle:
    manifest: Manifest
    models: ModelStack
    routes: Routes
    statistics: Statistics
    clusters: Clusters
    recent: Recent

    def __repr__(self) -> str:
        return f"<Bundle {self.version}, trained on {self.manifest.rows:,} rows>"

    @property
    def version(self) -> str:
        return self.manifest.version

    @property
    def events(self) -> EventsConfig:
        return self.manifest.events

    @property
    def keys(self) -> tuple[Key | None, ...]:
        return self.manifest.keys

    @cached_property
    def names(self) -> list[str]:
        """By route."""
        return [OTHER_KEYS if key is None else key_name(key) for key in self.keys]

    @property
    def own_model(self) -> NDArray[np.bool_]:
        """By route."""
        return ~self.routes.fallback

    @cached_property
    def fallback_share(self) -> float:
        """The share of the history that a pooled model would score."""
        return float(self.statistics.rows[self.routes.fallback].sum() / self.manifest.rows)

    def save(self, folder: str | Path) -> str:
        """Add this version to a folder, and name it. Only a folder's first is put in use."""
        from streamscore.bundle.folder import ModelFolder  # It imports this module.

        models = ModelFolder(folder)
        models.add(self)
        if notice := models.notice():
            logging.getLogger(__name__).warning(notice)
        return self.version


def new_version(trained: datetime) -> str:
    """A name that sorts by age, and that two trainers won't both pick."""
    return f"{trained:%Y%m%d-%H%M%S}-{trained.microsecond // 1000:03}-{secrets.token_hex(3)}"

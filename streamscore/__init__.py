"""Streaming anomaly scoring with replicator neural networks."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from streamscore.bundle.bundle import Bundle
    from streamscore.curation.api import curate, impute
    from streamscore.errors import UserError
    from streamscore.scoring.scorer import Scorer
    from streamscore.scoring.scores import Scores
    from streamscore.workflows.api import train
    from streamscore.workflows.promotion import promote

__all__ = ["Bundle", "Scorer", "Scores", "UserError", "curate", "impute", "promote", "train"]

# Each name loads on first use, so that `streamscore --help` doesn't wait for numpy.
_HOMES = {
    "Bundle": "bundle.bundle",
    "Scorer": "scoring.scorer",
    "Scores": "scoring.scores",
    "UserError": "errors",
    "curate": "curation.api",
    "impute": "curation.api",
    "promote": "workflows.promotion",
    "train": "workflows.api",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__

"""From data and a folder of versions to a `Summary`."""

from collections.abc import Callable, Sequence
from math import inf

from streamscore.bundle.bundle import Bundle
from streamscore.bundle.folder import ModelFolder
from streamscore.config import Config
from streamscore.errors import UserError
from streamscore.evaluation.backtest import backtest
from streamscore.evaluation.labels import LabelReader
from streamscore.evaluation.summary import Summary, summarise
from streamscore.events.layout import Layout
from streamscore.scoring.scorer import Scorer

CANDIDATE = "candidate"
NO_CONFIG = Config()
_SLOWEST_RATE = 0.001


def evaluate(
    data: object,
    bundle: Bundle,
    config: Config = NO_CONFIG,
    *,
    other: Bundle | None = None,
    label: str | None = None,
    normal: Sequence[str] = (),
    rate: float | None = None,
    progress: Callable[[int], None] = lambda rows: None,
) -> Summary:
    """Backtest a version, and compare it with `other` if that is given."""
    _check_rate(rate, bundle)
    if normal and not label:
        raise UserError("--normal names a value of the label, so it needs --label COLUMN.")
    scorers = [Scorer.for_config(bundle, config)]
    if other:
        scorers.append(Scorer(other, config.alerts))
    labels = LabelReader(label, normal) if label else None
    if labels:
        _require_unseen(labels, [scorer.bundle for scorer in scorers])
    runs = backtest(data, scorers, config.files, labels, rate, progress)
    return summarise(runs, labels.finish() if labels else None, config.incidents)


def load_version(models: ModelFolder, version: str | None) -> Bundle:
    """A version by name, the one in use if None, or the newest that was never promoted."""
    if version != CANDIDATE:
        return models.load(version)
    if (candidate := models.candidate()) is None:
        raise UserError(f"{models.path} has no candidate: `streamscore train` adds one.")
    return models.load(candidate)


def _check_rate(rate: float | None, bundle: Bundle) -> None:
    if rate is None:
        return
    if not _SLOWEST_RATE <= rate < inf:
        raise UserError(f"--rate is in events a second, and must be at least {_SLOWEST_RATE}.")
    if bundle.events.time:
        raise UserError(f"These events have their own time, `{bundle.events.time}`. Drop --rate.")


def _require_unseen(labels: LabelReader, bundles: Sequence[Bundle]) -> None:
    for bundle in bundles:
        if labels.field.path in Layout(bundle.events).paths:
            raise UserError(
                f"Version {bundle.version} reads `{labels.field.path}`, so it can't be judged by "
                "it. Train without that field, or name another label."
            )

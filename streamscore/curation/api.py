"""`streamscore.curate` and `streamscore.impute`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from streamscore.config import Config
from streamscore.curation.imputation import fill_gaps
from streamscore.curation.judging import judge
from streamscore.curation.networks import Classifier
from streamscore.curation.result import Curation
from streamscore.curation.table import Table
from streamscore.errors import UserError
from streamscore.training.api import config_from


def curate(
    data: object,
    config: Config | str | Path | None = None,
    *,
    label: str | None = None,
    features: Sequence[str] | None = None,
    categorical: Sequence[str] | None = None,
    key: str | Sequence[str] | None = None,
    classifier: Classifier | None = None,
    seed: int | None = None,
    allow_refused: bool = False,
    **settings: object,
) -> Curation:
    """Score how typical each row is of its class. `settings` are those of the `curation` section.

    >>> sizes = [*range(20), *range(100, 120), 7]
    >>> kinds = ["small"] * 20 + ["large"] * 21
    >>> curation = curate({"size": sizes, "kind": kinds}, label="kind", features=["size"])
    >>> curation.verdict[-1], curation.likeliest[-1]
    ('outlier', 'small')
    """
    if not isinstance(label, str | None):
        raise UserError("`label` is the name of a column. Add the labels to the data first.")
    config = config_from(
        config, key=key, features=features, categorical=categorical, seed=seed, curation=settings
    )
    table = Table.read(data, config, label)
    if not allow_refused:
        table.require_readable()
    return judge(table, config, classifier)


def impute(
    data: object,
    config: Config | str | Path | None = None,
    *,
    features: Sequence[str] | None = None,
    categorical: Sequence[str] | None = None,
    key: str | Sequence[str] | None = None,
    seed: int | None = None,
) -> dict[str, NDArray[Any]]:
    """Each feature that has gaps, with them filled from the row's other features."""
    config = config_from(config, key=key, features=features, categorical=categorical, seed=seed)
    table = Table.read(data, config)
    table.require_readable()
    table.features.require_values()
    return fill_gaps(table.features, ~table.refused, config.model.seed)

"""Scoring events with a bundle."""

import logging
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Literal, Self

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from streamscore.bundle.bundle import Bundle
from streamscore.bundle.folder import ModelFolder
from streamscore.bundle.routes import FALLBACK
from streamscore.config.alerts import AlertsConfig
from streamscore.config.files import FilesConfig
from streamscore.config.root import Config
from streamscore.errors import UserError
from streamscore.events.batch import Batch, Coded
from streamscore.events.layout import Layout
from streamscore.events.sources import USUAL_FILES, read_batches
from streamscore.model.rows import Rows
from streamscore.scoring.agreement import require_same_events
from streamscore.scoring.cores import usable_cores
from streamscore.scoring.reasons import Explainer, Explanation
from streamscore.scoring.routing import Router
from streamscore.scoring.scores import BatchScores, Scores, joined
from streamscore.scoring.thresholds import thresholds_for
from streamscore.scoring.verdicts import Floats, Numbers, groups_of, on_pool_scale, ranks_of

_ROWS_WORTH_A_THREAD = 2_000


class Scorer:
    """Scores events, each by itself. `alerts` overrides the settings that the bundle holds."""

    def __init__(self, bundle: Bundle, alerts: AlertsConfig | None = None) -> None:
        self.bundle = bundle
        self.alerts = bundle.manifest.alerts.overridden_by(alerts)
        self.thresholds = thresholds_for(
            self.alerts, bundle.names, bundle.statistics.rows, bundle.manifest.days
        )
        self.router = Router(bundle)
        self._layout = Layout(replace(bundle.events, time=None))  # No score depends on it.
        self._explainer = Explainer(bundle)
        self._rescales = bool(bundle.routes.centres.any() or (bundle.routes.spreads != 1).any())
        self._model_names = [
            name if own else FALLBACK
            for name, own in zip(bundle.names, bundle.own_model.tolist(), strict=True)
        ]
        self._group_names = [None, *(group.name for group in bundle.manifest.groups)]

    @classmethod
    def load(cls, folder: str | Path, version: str | None = None) -> Self:
        """The version in use in a folder of models, unless another is named."""
        models = ModelFolder(folder)
        if version is None and (notice := models.notice()):
            logging.getLogger(__name__).warning(notice)
        return cls(models.load(version))

    @classmethod
    def for_config(cls, bundle: Bundle, config: Config | None) -> Self:
        """Take a config's `alerts`, and refuse it if its `events` contradict the bundle."""
        require_same_events(config.events if config else None, bundle)
        return cls(bundle, config.alerts if config else None)

    @property
    def expected_alert_rates(self) -> Floats:
        """For each route, while its events are like its history. Ties make the real rate lower."""
        return 1 - self.thresholds

    @property
    def event_fields(self) -> Literal["all"] | tuple[str, ...]:
        return "all" if self.alerts.event_fields is None else self.alerts.event_fields

    def score(
        self, data: object, *, allow_refused: bool = False, files: FilesConfig = USUAL_FILES
    ) -> Scores:
        """Score a path, a frame, a dict of columns or a list of dicts, on all cores."""
        parts = []
        files = files.spelled_as(self.bundle.manifest.files)
        for chunk in read_batches(data, self._layout, files, whole_rows=False):
            if chunk.batch.refused and not allow_refused:
                raise UserError(
                    f"{chunk.describe(min(chunk.batch.refused))}\nCorrect it, or pass "
                    "allow_refused=True to get NaN scores for such rows."
                )
            parts.append(self.score_batch(chunk.batch, usable_cores()).without_rows())
        return joined(parts or [self.score_batch(self._batch_of(0)).without_rows()])

    def score_batch(self, batch: Batch, threads: int = 1) -> BatchScores:
        table = self.bundle.routes
        routes, rows = self.router.routes(batch), self.router.rows(batch)
        factors, clusters, ranks = self._measure_on(threads, rows, routes)
        groups = groups_of(
            rows.numbers, routes, table.first_groups, table.group_lows, table.group_highs
        )
        thresholds, fallback = self.thresholds.take(routes), table.fallback.take(routes)
        if refused := list(batch.refused):
            factors[refused] = ranks[refused] = np.nan
            clusters[refused], groups[refused], fallback[refused] = -1, 0, False
        return BatchScores(
            outlier_factor=factors,
            rank=ranks,
            threshold=thresholds,
            alert=(ranks > thresholds) | (groups > 0),
            cluster=clusters,
            fallback=fallback,
            model=Coded(routes, self._model_names),
            known_group=Coded(groups, self._group_names),
            refused=batch.refused,
            rows=rows,
        )

    def explain(self, batch: Batch, scores: BatchScores, rows: NDArray[np.intp]) -> Explanation:
        return self._explainer.explain(batch, scores, rows)

    def warm_up(self) -> None:
        """Load the compiled code now, so that the first event doesn't wait for it."""
        batch = self._batch_of(1)
        self.explain(batch, self.score_batch(batch), np.arange(1))

    def _measure_on(
        self, threads: int, rows: Rows, routes: Numbers
    ) -> tuple[Floats, Numbers, Floats]:
        threads = min(threads, len(routes) // _ROWS_WORTH_A_THREAD)
        if threads < 2:
            return self._measure(rows, routes)
        size = -(-len(routes) // threads)
        parts = [slice(start, start + size) for start in range(0, len(routes), size)]
        with ThreadPoolExecutor(threads) as pool:
            measured = pool.map(lambda part: self._measure(rows.take(part), routes[part]), parts)
            factors, clusters, ranks = map(np.concatenate, zip(*measured, strict=True))
        return factors, clusters, ranks

    def _measure(self, rows: Rows, routes: Numbers) -> tuple[Floats, Numbers, Floats]:
        table = self.bundle.routes
        if self._rescales:
            scaled = on_pool_scale(rows.numbers, routes, table.centres, table.spreads)
            rows = Rows(scaled, rows.categories)
        factors, clusters = self.bundle.models.score(rows, table.slots.take(routes))
        return factors, clusters, ranks_of(factors, routes, table.curve_numbers, table.curves)

    def _batch_of(self, rows: int) -> Batch:
        events, codes = self.bundle.events, np.zeros(rows, np.int32)
        absent: Coded[str | None] = Coded(codes, [None])
        categories = (absent,) * len(events.categorical)
        return Batch(
            np.zeros((rows, len(events.features))), categories, Coded(codes, [()]), None, {}
        )

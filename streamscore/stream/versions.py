"""The version that scores, and the candidate that may score in its shadow."""

import logging
from collections.abc import Callable, Iterator

from prometheus_client.core import Metric

from streamscore.bundle.bundle import Bundle
from streamscore.bundle.folder import ModelFolder
from streamscore.events.batch import Batch
from streamscore.kafka.records import Records
from streamscore.scoring.scores import Scores
from streamscore.stream.following import Follower
from streamscore.stream.metrics.names import Name
from streamscore.stream.metrics.shadow import Comparison
from streamscore.stream.pipeline import Pipeline

log = logging.getLogger(__name__)


class Versions:
    """`check` loads on its own thread. Only the loop calls `take_up_changes`, between batches."""

    def __init__(
        self, folder: ModelFolder, build: Callable[[Bundle], Pipeline], *, shadow: bool
    ) -> None:
        def load(version: str) -> Pipeline:
            return build(folder.load(version))

        self._promoted = Follower("current", folder.current, load)
        self._candidate = Follower("shadow", folder.candidate if shadow else lambda: None, load)
        self.current = self._promoted.start_with(folder.current(), folder.promoted()[:-1])
        self._shadow: Pipeline | None = None
        self._comparison = Comparison()
        self._reloads = 0
        _announce("current", self.current)
        self._candidate.check()

    def check(self) -> None:
        self._promoted.check()
        self._candidate.check()

    def take_up_changes(self) -> Pipeline:
        """Return the version for the next batch."""
        promoted, candidate = self._promoted.loaded, self._candidate.loaded
        if promoted is not None and promoted is not self.current:
            promoted.metrics.carry_on_from(self.current.metrics)
            self.current, self._comparison = promoted, Comparison()
            self._reloads += 1
            _announce("current", promoted)
        if candidate is not self._shadow:
            self._shadow, self._comparison = candidate, Comparison()
            if candidate is not None:
                _announce("shadow", candidate)
        return self.current

    def score_in_shadow(self, records: Records, batch: Batch, current: Scores) -> None:
        if (shadow := self._shadow) is None:
            return
        if shadow.scorer.bundle.events != self.current.scorer.bundle.events:
            batch = shadow.decoder.decode(records)
        self._comparison.add(current, shadow.scorer.score_batch(batch))

    def families(self) -> Iterator[Metric]:
        roles = {"current": self.current, "shadow": self._shadow}
        yield Name.BUNDLE_INFO.series(
            ((role, pipeline.version), 1) for role, pipeline in roles.items() if pipeline
        )
        yield Name.RELOADS_TOTAL.single(self._reloads)
        yield Name.RELOADS_REFUSED_TOTAL.single(self._promoted.refusals + self._candidate.refusals)
        yield Name.BUNDLE_STALE.single(self._promoted.is_refusing)
        if roles["shadow"]:
            yield from self._comparison.families()


def _announce(role: str, pipeline: Pipeline) -> None:
    version = pipeline.version
    log.info("The %s version is %s.", role, version, extra={"role": role, "version": version})

"""The scoring loop."""

import threading
import time

from streamscore.stream.delivery import Delivery
from streamscore.stream.metrics.scoring import ScoringMetrics
from streamscore.stream.versions import Versions


def score_until(
    stop: threading.Event, delivery: Delivery, versions: Versions, metrics: ScoringMetrics
) -> None:
    while not stop.is_set():
        records = delivery.poll()
        polled_at = time.monotonic()
        pipeline = versions.take_up_changes()
        if delivery.changes.lost or delivery.changes.assigned:
            pipeline.metrics.drift.forget_arrivals()
        if not records.values:
            delivery.commit()  # Steps over transaction markers, so that the lag reaches 0.
            continue

        batch = pipeline.decoder.decode(records)
        scores = pipeline.scorer.score_batch(batch)
        mail = pipeline.outbox.mail(records, batch, scores, delivery.max_message_bytes)
        delivery.publish(mail.messages)
        if not delivery.commit():
            metrics.commits_refused += 1  # If the batch comes again, it is counted then.
            continue

        metrics.count(pipeline, records, batch, scores, polled_at)
        metrics.shortened += mail.shortened
        versions.score_in_shadow(records, batch, scores)

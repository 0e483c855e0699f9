"""Awkward topics and rejected output, through real `serve` processes."""

from tests.stream.delivery.conftest import PARTITIONS, by_default
from tests.support.ledger import SIZES
from tests.support.waiting import eventually


def wait_for_no_lag(worker, partitions):
    eventually(lambda: worker.partitions() == partitions, "every partition")
    eventually(lambda: worker.endpoints.total("lag_records") == 0, "the lag to reach 0")


def test_transactions_codecs_odd_headers_and_added_partitions_lose_nothing(broker, new_trial, mode):
    trial = new_trial(broker, mode)
    events, worker = trial.topics["events"], trial.start()
    for codec in ("gzip", "snappy", "lz4", "zstd"):
        broker.produce(events, trial.events(300), properties={"compression.type": codec})
    broker.produce(events, trial.events(40), headers=[(b"\xff", b"\xff"), ("empty", None)])
    broker.produce(events, [None] * PARTITIONS, key=b"tombstone")
    broker.add_partitions(events, PARTITIONS + 2)
    broker.produce_transaction(events, trial.events(300), commit=True)
    broker.produce_transaction(events, [{"n": -5, "size": SIZES["alerts"]}] * 50, commit=False)
    trial.check()
    wait_for_no_lag(worker, PARTITIONS + 2)


@by_default("librdkafka", "kafka-python")
def test_compacted_input_loses_nothing(broker, new_trial, mode):
    trial = new_trial(broker, mode)
    events = trial.topics["events"]
    compact = {"cleanup.policy": "compact", "segment.ms": 100, "min.cleanable.dirty.ratio": 0.0}
    broker.configure(events, compact)

    def is_compacted():
        # In bursts: segments roll only on a write, and a read ends only on a quiet topic.
        enough = trial.sent + 300
        with trial.flowing():
            eventually(lambda: trial.sent >= enough)
        return 0 < len(broker.read(events)) < trial.sent / 2

    eventually(is_compacted, "compaction")
    worker = trial.start()
    trial.check()
    wait_for_no_lag(worker, PARTITIONS)


@by_default("exactly-once")
def test_a_rejected_produce_is_made_smaller_and_blocks_nothing(broker, new_trial, mode):
    trial = new_trial(broker, mode)
    with trial.flowing():
        worker = trial.start()
        trial.wait_for_alerts()
    broker.configure(trial.topics["dead_letters"], {"max.message.bytes": 5000})
    events = trial.events(100)
    for event in events:
        if event["size"] == SIZES["dead_letters"]:
            event["padding"] = "x" * 100_000
    broker.produce(trial.topics["events"], events)
    trial.check()
    assert "Messages are now kept under 5000 bytes" in worker.log()


@by_default("librdkafka")
def test_a_worker_stops_rather_than_drop_a_dead_letter(broker, new_trial, mode):
    trial = new_trial(broker, mode)
    dead_letters = trial.topics["dead_letters"]
    broker.configure(dead_letters, {"cleanup.policy": "compact"})  # which rejects keyless records
    broker.produce(trial.topics["events"], trial.events(200))
    refused = trial.start()
    assert refused.exit_code() == 1
    assert f"could not write to topic '{dead_letters}'" in refused.log()
    broker.configure(dead_letters, {"cleanup.policy": "delete"})
    trial.start()
    trial.check()

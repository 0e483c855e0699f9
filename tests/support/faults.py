"""`streamscore serve` with a fault wrapped around one of its steps, in a process of its own."""

import os
import signal
import sys
from dataclasses import dataclass
from itertools import count

import confluent_kafka

from streamscore.cli.app import main
from streamscore.kafka.kafka_python.writer import KafkaPythonWriter
from streamscore.kafka.librdkafka import writer as librdkafka
from streamscore.stream.delivery import Delivery

STRIKING = "the fault strikes"


@dataclass(frozen=True)
class Fault:
    stage: str
    signal: int = signal.SIGKILL
    mutant: str | None = None


def serve(arguments, log, fault):
    with log.open("a") as output:
        os.dup2(output.fileno(), 1)
        os.dup2(output.fileno(), 2)
    if fault:
        if fault.mutant:
            MUTANTS[fault.mutant]()
        STAGES[fault.stage](_third_time(fault.signal))
    sys.argv = ["streamscore", *arguments]
    main()


def _third_time(number):
    """Lets a few batches pass first, so that every run makes progress."""
    calls = count(1)

    def strike():
        if next(calls) == 3:
            print(STRIKING, flush=True)
            signal.raise_signal(number)

    return strike


def _wrap(owner, name, wrapper):
    original = getattr(owner, name)
    setattr(owner, name, lambda *arguments: wrapper(original, *arguments))


def _after_poll(strike):
    def poll(original, delivery):
        records = original(delivery)
        if any(b"1000000000" in value for value in records.values):  # holds an alert
            strike()
        return records

    _wrap(Delivery, "poll", poll)


def _while_writing(share, strike):
    """Strike once this share of a batch's messages is acknowledged."""

    def write(original, writer, messages):
        cut = int(len(messages) * share)
        original(writer, messages[:cut])
        if isinstance(writer, librdkafka.LibrdkafkaWriter):
            writer._flush()
        if len(messages) > 1:
            strike()
        original(writer, messages[cut:])

    _wrap(librdkafka.LibrdkafkaWriter, "_enqueue", write)
    _wrap(KafkaPythonWriter, "write", write)


def _after_offsets(strike):
    class Producer(confluent_kafka.Producer):
        wrote = False

        def produce(self, *arguments, **options):
            self.wrote = True
            super().produce(*arguments, **options)

        def commit_transaction(self, seconds):
            if self.wrote:
                strike()
            self.wrote = False
            super().commit_transaction(seconds)

    librdkafka.Producer = Producer


def _after_commit(strike):
    def keep(original, delivery, messages, due):
        kept = original(delivery, messages, due)
        if messages:
            strike()
        return kept

    _wrap(Delivery, "_keep", keep)


def _commit_before_flush():
    def publish(original, delivery, messages):
        delivery.commit()
        original(delivery, messages)

    _wrap(Delivery, "publish", publish)


STAGES = {
    "after the poll": _after_poll,
    "in mid-produce": lambda strike: _while_writing(0.5, strike),
    "after the flush": lambda strike: _while_writing(1, strike),
    "after the commit": _after_commit,
    "after sending offsets": _after_offsets,
}
MUTANTS = {"commit before flush": _commit_before_flush}

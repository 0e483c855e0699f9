"""librdkafka's error codes as the failures of the client interface."""

from collections.abc import Iterator
from contextlib import contextmanager

from confluent_kafka import KafkaError, KafkaException

from streamscore.errors import StreamscoreError
from streamscore.kafka.causes import denied
from streamscore.kafka.client import RebalancedError, TooLargeError, UnavailableError

_TOO_LARGE = {KafkaError.MSG_SIZE_TOO_LARGE, KafkaError.RECORD_LIST_TOO_LARGE}
_REBALANCED = {
    KafkaError._ASSIGNMENT_LOST,
    KafkaError.FENCED_MEMBER_EPOCH,
    KafkaError.ILLEGAL_GENERATION,
    KafkaError.REBALANCE_IN_PROGRESS,
    KafkaError.STALE_MEMBER_EPOCH,
    KafkaError.UNKNOWN_MEMBER_ID,
}
# Trying again can't help. Any other error is taken to pass, as most do.
_LASTING = {
    KafkaError._BAD_COMPRESSION,
    KafkaError._BAD_MSG,
    KafkaError._FATAL,
    KafkaError._NOT_IMPLEMENTED,
    KafkaError._UNKNOWN_TOPIC,
    KafkaError.FENCED_INSTANCE_ID,
    KafkaError.GROUP_MAX_SIZE_REACHED,
    KafkaError.INCONSISTENT_GROUP_PROTOCOL,
    KafkaError.INVALID_GROUP_ID,
    KafkaError.INVALID_RECORD,
    KafkaError.INVALID_REPLICATION_FACTOR,
    KafkaError.INVALID_SESSION_TIMEOUT,
    KafkaError.INVALID_TIMESTAMP,
    KafkaError.INVALID_TRANSACTION_TIMEOUT,
    KafkaError.OFFSET_METADATA_TOO_LARGE,
    KafkaError.POLICY_VIOLATION,
    KafkaError.TOPIC_EXCEPTION,
    KafkaError.UNSUPPORTED_COMPRESSION_TYPE,
}


def failure(error: KafkaError, doing: str) -> StreamscoreError:
    message = f"Kafka could not {doing}: {error.str()}"
    if error.name().endswith("AUTHORIZATION_FAILED"):
        return denied(doing, error.str())
    if error.code() in _TOO_LARGE:
        return TooLargeError(message)
    if error.code() in _REBALANCED:
        return RebalancedError(message)
    return StreamscoreError(message) if error.code() in _LASTING else UnavailableError(message)


@contextmanager
def translated(doing: str) -> Iterator[None]:
    try:
        yield
    except KafkaException as raised:
        raise failure(raised.args[0], doing) from None

"""kafka-python's exceptions as the failures of the client interface."""

from collections.abc import Iterator
from contextlib import contextmanager

from kafka import errors

from streamscore.errors import StreamscoreError, UserError
from streamscore.kafka.causes import denied
from streamscore.kafka.client import RebalancedError, TooLargeError, UnavailableError

_TOO_LARGE = (errors.MessageSizeTooLargeError, errors.RecordListTooLargeError)
_REBALANCED = (
    errors.CommitFailedError,
    errors.IllegalGenerationError,
    errors.RebalanceInProgressError,
    errors.UnknownMemberIdError,
)
_PASSING = (
    errors.RetriableError,
    errors.UnknownBrokerIdError,
    # These spoil a producer, but not its replacement.
    errors.InvalidProducerEpochError,
    errors.OutOfOrderSequenceNumberError,
    errors.UnknownProducerIdError,
)


@contextmanager
def translated(doing: str) -> Iterator[None]:
    try:
        yield
    except errors.KafkaConfigurationError as error:
        raise UserError(f"kafka-python can't use `kafka.properties`: {error}") from None
    except errors.AuthorizationError as error:
        raise denied(doing, type(error).__name__) from None
    except errors.KafkaError as error:
        raise _kind(error)(f"Kafka could not {doing}: {error}") from None


def _kind(error: Exception) -> type[StreamscoreError]:
    if isinstance(error, _TOO_LARGE):
        return TooLargeError
    if isinstance(error, _REBALANCED):
        return RebalancedError
    return UnavailableError if isinstance(error, _PASSING) else StreamscoreError

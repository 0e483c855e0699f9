"""What the decoder needs from an encoding."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Protocol

import msgspec

from streamscore.errors import StreamscoreError, UserError
from streamscore.events.batch import Cause, Refusal
from streamscore.events.limits import TOO_DEEP
from streamscore.kafka.records import Records

Columns = dict[str, list[Any]]
Refused = dict[int, Refusal]

ENCODER = msgspec.json.Encoder(decimal_format="number")


class UnusableSchemaError(Exception):
    """A schema that doesn't exist or can't be read, however long one waits."""


class RegistryUnavailableError(StreamscoreError):
    """The wait for the registry was called off. The batch is not decoded: don't commit it."""


class Format(Protocol):
    def columns(self, records: Records, paths: tuple[str, ...]) -> tuple[Columns, Refused]:
        """A raw value for each path and record, and the records that could not be parsed."""

    def as_json(self, records: Records, row: int) -> bytes:
        """The whole of one event that was parsed before."""

    def pick(self, records: Records, row: int, paths: tuple[str, ...]) -> list[Any]:
        """The raw values at some paths of one event that was parsed before."""


def unparsable(encoding: str, error: Exception) -> Refusal:
    if isinstance(error, RecursionError):
        return TOO_DEEP
    detail = str(error)[:200] or type(error).__name__
    return Refusal(Cause.MALFORMED, f"not valid {encoding}: {detail}")


@contextmanager
def needing_extra(extra: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise UserError(
            f"kafka.format: {extra} needs the module `{error.name}`. "
            f"Install streamscore with its `{extra}` extra."
        ) from None

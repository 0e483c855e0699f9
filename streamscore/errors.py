"""The failures that are reported as one message, without a traceback."""


class StreamscoreError(Exception):
    """A failure whose message says all that the user needs."""

    exit_code = 1


class UserError(StreamscoreError, ValueError):
    """A mistake in the call, the config or the input. The message names the cause and the fix."""

    exit_code = 2

"""`${NAME}` and `${file:PATH}` in a config's values."""

import os
import re
from pathlib import Path

from streamscore.errors import UserError

_REFERENCE = re.compile(r"\$(\$?)\{([^}]*)\}")


def substitute(value: object) -> object:
    """Fill in references after parsing, so that no secret is ever read as YAML."""
    match value:
        case str():
            return _REFERENCE.sub(_look_up, value)
        case list():
            return [substitute(item) for item in value]
        case dict():
            return {name: substitute(item) for name, item in value.items()}
    return value


def _look_up(reference: re.Match[str]) -> str:
    escaped, name = reference.groups()
    if escaped:
        return reference[0].removeprefix("$")
    if name.startswith("file:"):
        try:
            return Path(name.removeprefix("file:")).read_text("utf-8-sig").rstrip("\r\n")
        except OSError as error:
            raise UserError(f"can't read {reference[0]}: {error.strerror}.") from None
        except UnicodeError:
            raise UserError(f"{reference[0]} is not UTF-8 text.") from None
    if name not in os.environ:
        raise UserError(f"the environment variable {name} is not set.")
    return os.environ[name]

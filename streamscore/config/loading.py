"""YAML to settings."""

from pathlib import Path

import msgspec
import yaml

from streamscore.config.root import Config
from streamscore.errors import UserError


def load_config(path: str | Path) -> Config:
    try:
        return parse_config(yaml.safe_load(Path(path).read_bytes()))
    except (OSError, yaml.YAMLError, UserError) as error:
        raise UserError(f"{path}: {error}") from None


def parse_config(settings: object) -> Config:
    """Check plain dicts and lists, shaped as the YAML file is."""
    try:
        return msgspec.convert(settings or {}, Config, strict=False)
    except msgspec.ValidationError as error:
        raise UserError(str(error)) from None

"""YAML to frozen, typed settings."""

from streamscore.config.loading import load_config, parse_config
from streamscore.config.root import Config

__all__ = ["Config", "load_config", "parse_config"]

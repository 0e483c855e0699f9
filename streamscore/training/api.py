"""Settings as the Python API takes them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec

from streamscore.config import Config, load_config, parse_config


def config_from(
    config: Config | str | Path | None = None,
    *,
    key: str | Sequence[str] | None = None,
    features: Sequence[str] | None = None,
    categorical: Sequence[str] | None = None,
    time: str | None = None,
    preset: str | None = None,
    seed: int | None = None,
    allow_refused: bool | None = None,
    **sections: Mapping[str, Any],
) -> Config:
    """A config or its file, overlaid with whole sections as dicts and with the commonest settings.

    >>> config_from(features=["bytes"], seed=3, alerts={"rank": 0.99}).alerts.rank
    0.99
    """
    base = load_config(config) if isinstance(config, str | Path) else config
    settings = msgspec.to_builtins(base) if base else {}
    shortcuts: dict[str, dict[str, Any]] = {
        "events": {"key": key, "features": features, "categorical": categorical, "time": time},
        "model": {"preset": preset, "seed": seed},
        "training": {"allow_refused": allow_refused},
    }
    for name, section in (*sections.items(), *shortcuts.items()):
        if not isinstance(section, Mapping):
            settings[name] = section  # Left for the config's own error.
        elif given := {setting: value for setting, value in section.items() if value is not None}:
            settings[name] = (settings.get(name) or {}) | given
    return parse_config(msgspec.to_builtins(settings, enc_hook=_plain))


def _plain(value: Any) -> object:
    """A numpy value, or a frame's column names."""
    return value.tolist() if hasattr(value, "tolist") else list(value)

"""Whether a config reads events as a bundle was trained to."""

import json

from streamscore.bundle.bundle import Bundle
from streamscore.config.events import EventsConfig
from streamscore.errors import UserError


def require_same_events(events: EventsConfig | None, bundle: Bundle) -> None:
    """Refuse an `events` section that contradicts the bundle's. Having none is fine."""
    if events is not None and (found := differences(events, bundle.events)):
        raise UserError(
            f"The config's `events` section contradicts version {bundle.version}: {found}. "
            "Remove the section, or train with it and promote that version."
        )


def differences(events: EventsConfig, trained: EventsConfig) -> str:
    """In words; empty if there are none."""
    wanted, had = _meaning(events), _meaning(trained)
    return "; ".join(
        f"`{setting}` is {_shown(wanted[setting])}, not {_shown(had[setting])}"
        for setting in wanted
        if wanted[setting] != had[setting]
    )


def _meaning(events: EventsConfig) -> dict[str, object]:
    settings = {name: getattr(events, name) for name in events.__struct_fields__}
    return settings | {"key": events.key_fields}


def _shown(setting: object) -> str:
    return json.dumps(setting, ensure_ascii=False) if setting else "unset"

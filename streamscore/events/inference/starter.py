"""A first config file: the proposal, beside the settings that the data was read with."""

from pathlib import Path
from typing import Any

from streamscore.config import load_config, parse_config
from streamscore.config.kafka import KafkaConfig
from streamscore.config.substitution import substitute
from streamscore.config.yaml_text import parse_yaml
from streamscore.events.inference.propose import propose_for
from streamscore.events.inference.render import render
from streamscore.events.sources import TOPIC_PREFIX, source_for


def starter_config(
    data: str, base: Path | None, servers: str | None, since: str | None, until: str | None
) -> str:
    sections = _as_written(base) if base else {}
    if servers or data.startswith(TOPIC_PREFIX):
        kafka = sections["kafka"] = sections.get("kafka") or {}
        if servers or not kafka:
            kafka["bootstrap_servers"] = servers or KafkaConfig().bootstrap_servers
        if data.startswith(TOPIC_PREFIX) and (topic := data.removeprefix(TOPIC_PREFIX)):
            kafka.setdefault("topics", {}).setdefault("events", topic)
    config = parse_config(substitute(sections))
    return render(propose_for(source_for(data, config, since, until), config.files), sections)


def _as_written(path: Path) -> dict[str, Any]:
    """Every section but `events`, with each `${SECRET}` still a reference."""
    load_config(path)
    sections: Any = parse_yaml(path.read_bytes()) or {}
    return {name: settings for name, settings in sections.items() if name != "events"}

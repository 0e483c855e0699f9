"""The networks' shape and how they are fitted."""

from typing import Literal

from streamscore.config.section import Section


class ModelConfig(Section, frozen=True):
    preset: Literal["robust", "paper"] = "robust"
    seed: int = 0

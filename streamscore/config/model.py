"""The networks' shape and how they are fitted."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from streamscore.config.section import Section
from streamscore.errors import UserError

Count = Annotated[int, Meta(ge=1)]
Positive = Annotated[float, Meta(gt=0, le=1e6)]
Units = Annotated[int, Meta(ge=1, le=1024)]

_MAX_CLUSTERS = 2**31


class _AnyPreset(Section, frozen=True):
    preset: Literal["robust", "paper"] = "robust"
    networks: Annotated[int, Meta(ge=1, le=64)] | None = None
    """By default, as many as the preset defines."""
    sampling: Literal["random", "nth"] = "random"
    sample_size: Count = 6000
    every: Count | None = None
    """The n of `sampling: nth`. By default, whatever gives `sample_size` rows."""


class ModelSettings(_AnyPreset, frozen=True):
    """The settings of one key's model. Those declared here are the paper's parameters."""

    hidden: tuple[Units, Units, Units] = (35, 3, 35)
    levels: Annotated[int, Meta(ge=2, le=256)] = 4
    sharpness: Positive = 100.0
    output: Literal["sigmoid", "linear"] = "sigmoid"
    log: bool = False
    iterations: Count = 1000
    initial_rate: Positive = 0.0001
    max_rate: Positive = 0.02
    rate_increase: Annotated[float, Meta(ge=1, le=10)] = 1.005
    rate_decrease: Annotated[float, Meta(gt=0, lt=1)] = 0.98
    tolerated_rise: Annotated[float, Meta(ge=0, le=1e6)] = 0.01

    def __post_init__(self) -> None:
        if self.levels ** self.hidden[1] > _MAX_CLUSTERS:
            raise UserError(
                f"{self.hidden[1]} middle units of {self.levels} levels give more than "
                f"{_MAX_CLUSTERS:,} clusters. Use fewer units or fewer `levels`"
            )
        if self.every is not None and self.sampling != "nth":
            raise UserError("`every` has no effect on random sampling. Add `sampling: nth`")
        if self.preset != "paper":
            self._refuse_changes_to_the_paper()

    def _refuse_changes_to_the_paper(self) -> None:
        for name in ModelSettings.__annotations__:
            if getattr(self, name) != _DEFAULTS[name]:
                raise UserError(f"`{name}` applies only to the paper's method. Add `preset: paper`")


_DEFAULTS = {field.name: field.default for field in msgspec.structs.fields(ModelSettings)}


class ModelConfig(ModelSettings, frozen=True):
    seed: Annotated[int, Meta(ge=0)] = 0
    keys: dict[str | int, dict[str, Any]] = {}
    """The settings that differ for a key, by its name."""

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in self.keys:
            try:
                self.for_key(str(name))
            except msgspec.ValidationError as error:
                raise UserError(f"In the settings for key `{name}`: {error}") from None

    def for_key(self, name: str | None) -> ModelSettings:
        """A key's own settings over the shared ones. None stands for the fallback model."""
        own = next((own for key, own in self.keys.items() if str(key) == name), {})
        inherited = _AnyPreset if own.get("preset") == "robust" else ModelSettings
        shared = {field: getattr(self, field) for field in inherited.__struct_fields__}
        if own.get("sampling") == "random":
            del shared["every"]
        return msgspec.convert(shared | own, ModelSettings, strict=False)

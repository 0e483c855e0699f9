"""How typicality is scored and rows are selected."""

from typing import Annotated, Literal

from msgspec import Meta

from streamscore.config.section import Section

Selection = Literal["bands", "most", "least", "inliers"]


class CurationConfig(Section, frozen=True):
    select: Selection = "bands"
    share: Annotated[float, Meta(gt=0, le=1)] = 0.2
    method: Literal["network", "similarity"] = "network"
    outputs: Literal["one", "per_class"] | None = None
    boundary: Annotated[float, Meta(gt=0, lt=1)] | None = None
    in_sample: bool = False
    folds: Annotated[int, Meta(ge=2, le=100)] = 5
    training_rows: Annotated[int, Meta(ge=100)] = 20_000
    outlier_share: Annotated[float, Meta(gt=0, le=0.5)] = 0.05

"""What it takes to train one network."""

from typing import Literal, NamedTuple

ViewName = Literal["unit", "logged unit", "logged", "asinh", "balanced", "range"]


class Adam(NamedTuple):
    steps: int
    noise: float
    """The standard deviation of the noise added to the inputs."""
    trim: float
    """The share of each batch, worst first, that is left out of the loss."""
    rate: float = 0.012
    first_sharpness: float = 3.0
    hardened_by: float = 0.7
    """The share of the steps over which the staircase sharpens."""
    backward_sharpness: float = 4.0
    """The true staircase is flat nearly everywhere, so gradients pass through a gentler one."""


class Descent(NamedTuple):
    iterations: int
    initial_rate: float
    max_rate: float
    rate_increase: float
    rate_decrease: float
    tolerated_rise: float


class Recipe(NamedTuple):
    view: ViewName
    hidden: tuple[int, int, int]
    optimiser: Adam | Descent
    weight: float = 1.0
    """This network's say in the geometric mean of the errors."""
    max_rows: int | None = None
    whitened: bool = True
    rarity: float = 0.0
    """The error is divided by its cluster's share of the training rows, to this power."""
    floor: float = 0.02
    """The share of the median error that is added to every error."""
    levels: int = 4
    sharpness: float = 100.0
    sigmoid_output: bool = False
    code_centre: float = 0.5
    code_gain: float = 4.0

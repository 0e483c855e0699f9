"""What it takes to train one network."""

from typing import Literal, NamedTuple


class Scaling(NamedTuple):
    """How a network sees the numeric features."""

    divisor: Literal["unit", "balanced", "range"]
    """`balanced` is the geometric mean of deviation and range. `unit` maps the range to 0..1."""
    logged: bool = False
    """Take logarithms first: of every feature for `unit`, else of those with a long tail."""
    squashed: bool = False
    """Take asinh near the centre last, which spends less of the network on the tails."""


class Adam(NamedTuple):
    steps: int
    noise: float
    """The standard deviation of the noise added to the inputs."""
    trim: float
    """The share of each batch, worst first, that is left out of the loss."""
    noise_spread: float = 0.0
    """Each row's noise is up to this share weaker or stronger."""
    decay: float = 0.1
    """Each step shrinks the weights by this times the rate."""
    rate: float = 0.02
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
    view: Scaling
    hidden: tuple[int, int, int]
    optimiser: Adam | Descent
    weight: float = 1.0
    """This network's say in the geometric mean of the errors."""
    emphasised: bool = True
    """Count a miss for more in a feature that the network usually reconstructs well."""
    floor: float = 1.0
    """The share of the median error that is added to every error."""
    levels: int = 4
    sharpness: float = 100.0
    sigmoid_output: bool = False
    code_centre: float = 0.5
    code_gain: float = 4.0

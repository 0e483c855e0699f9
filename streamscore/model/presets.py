"""The networks that each preset trains."""

from itertools import cycle, islice

from streamscore.config.model import ModelSettings
from streamscore.model.recipe import Adam, Descent, Recipe

# Each network has its own view of the features, so that no one scaling decides the result.
ROBUST = (
    Recipe("logged", (24, 3, 24), Adam(steps=400, noise=1.0, trim=0.3), rarity=0.3),
    Recipe(
        "asinh", (40, 8, 40), Adam(steps=200, noise=1.0, trim=0.5), max_rows=256, whitened=False
    ),
    Recipe("balanced", (64, 16, 64), Adam(steps=1000, noise=0.5, trim=0.05), weight=2.0),
    Recipe("range", (24, 3, 24), Adam(steps=400, noise=1.0, trim=0.2), rarity=0.3),
)

_ROWS_FOR_ALL_STEPS = 2000
_LEAST_EFFORT = 0.25


def recipes_for(settings: ModelSettings, rows: int) -> list[Recipe]:
    if settings.preset == "paper":
        return [_paper(settings)] * (settings.networks or 1)
    chosen = islice(cycle(ROBUST), settings.networks or len(ROBUST))
    return [_shortened(recipe, rows) for recipe in chosen]


def _shortened(recipe: Recipe, rows: int) -> Recipe:
    """Few rows are learned in few steps."""
    assert isinstance(recipe.optimiser, Adam)
    effort = min(1.0, max(_LEAST_EFFORT, (rows / _ROWS_FOR_ALL_STEPS) ** 0.5))
    steps = round(recipe.optimiser.steps * effort)
    return recipe._replace(optimiser=recipe.optimiser._replace(steps=steps))


def _paper(settings: ModelSettings) -> Recipe:
    return Recipe(
        view="logged unit" if settings.log else "unit",
        hidden=settings.hidden,
        optimiser=Descent(*(getattr(settings, name) for name in Descent._fields)),
        whitened=False,
        floor=0.0,
        levels=settings.levels,
        sharpness=float(settings.sharpness),
        sigmoid_output=settings.output == "sigmoid",
        code_centre=0.0,
        code_gain=1.0,
    )

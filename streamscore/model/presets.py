"""The networks that each preset trains."""

from itertools import cycle, islice

from streamscore.config.model import ModelSettings
from streamscore.model.recipe import Adam, Descent, Recipe, Scaling

# The detailed network is the best judge after a clean history, but it also learns any outlier that
# the history holds many of. The others learn only an outline or a core, and still miss those.
_SQUASHED = Scaling("balanced", logged=True, squashed=True)
_OUTLINE = Recipe(
    Scaling("range"),
    (32, 3, 32),
    Adam(steps=300, noise=2.5, trim=0.15),
    weight=1.5,
    emphasised=False,
    floor=2.0,
)
_DETAIL = Recipe(
    _SQUASHED,
    (48, 16, 48),
    Adam(steps=1200, noise=0.45, trim=0.0, noise_spread=0.9, decay=0.0, rate=0.03),
    weight=1.6,
)
_SQUASHED_CORE = Recipe(
    _SQUASHED, (32, 16, 32), Adam(steps=600, noise=2.3, trim=0.4), weight=2.2, floor=2.0
)
_CORE = Recipe(
    Scaling("range", logged=True), (32, 16, 32), Adam(steps=800, noise=1.3, trim=0.5), weight=1.2
)
ROBUST = (_OUTLINE, _DETAIL, _SQUASHED_CORE, _CORE)

_ROWS_FOR_ALL_STEPS = 200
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
        view=Scaling("unit", logged=settings.log),
        hidden=settings.hidden,
        optimiser=Descent(*(getattr(settings, name) for name in Descent._fields)),
        emphasised=False,
        floor=0.0,
        levels=settings.levels,
        sharpness=float(settings.sharpness),
        sigmoid_output=settings.output == "sigmoid",
        code_centre=0.0,
        code_gain=1.0,
    )

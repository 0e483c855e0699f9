"""Refusing a history, or a choice of fields, from which nothing useful can be learned."""

from collections.abc import Sequence

import numpy as np

from streamscore.config.events import EventsConfig
from streamscore.errors import UserError
from streamscore.model.rows import ABSENT
from streamscore.training.history import History

LEAST_ROWS = 10
MAX_KEYS = 100_000
MAX_CATEGORIES = 500_000
"""Distinct values, over all categorical features."""

_KEY_ADVICE = (
    "A key names a kind of event that keeps coming, such as a service or an event type. Choose "
    "such a field for `events.key`, merge values with `events.groups`, or use no key."
)


def require_rows(rows: int, refused: int) -> None:
    if rows < LEAST_ROWS:
        besides = f", besides {refused:,} that can't be read" if refused else ""
        raise UserError(f"Training needs at least {LEAST_ROWS} rows, and has {rows}{besides}.")


def require_few_keys(events: EventsConfig, keys: int, sample_rows: int) -> None:
    if keys > (limit := min(MAX_KEYS, sample_rows)):
        raise UserError(
            f"The key {_listed(events.key_fields)} has more than the limit of {limit:,} distinct "
            f"values. Is it a unique id? {_KEY_ADVICE}"
        )


def require_repeated_keys(events: EventsConfig, history: History) -> None:
    keys, rows = len(history.keys), history.seen.sum()
    if keys >= 50 and history.seen[history.seen <= 4].sum() > 0.8 * rows:
        raise UserError(
            f"The key {_listed(events.key_fields)} has {keys:,} distinct values in {rows:,} rows, "
            f"so it looks like a unique id. {_KEY_ADVICE}"
        )


def require_few_categories(events: EventsConfig, counts: Sequence[int]) -> None:
    if sum(counts) > MAX_CATEGORIES:
        count, name = max(zip(counts, events.categorical, strict=True))
        raise UserError(
            f"The categorical features have more than the limit of {MAX_CATEGORIES:,} distinct "
            f"values, {count:,} of them in `{name}`. If that is an id or free text, remove it "
            "from `events.categorical`."
        )


def require_fields_present(events: EventsConfig, history: History) -> None:
    numbers, categories = history.rows.numbers, history.rows.categories
    never = [
        *np.all(np.isnan(numbers), axis=0),
        *np.all(np.equal(categories, ABSENT), axis=0),
        *(not any(parts) for parts in zip(*history.keys, strict=True)),
        events.time is not None and np.isnan(history.times).all(),
    ]
    fields = (*events.feature_names, *events.key_fields, events.time or "")
    if absent := [field for field, is_absent in zip(fields, never, strict=True) if is_absent]:
        raise UserError(
            f"No event has a value for {_listed(absent)}. Check the spelling against the data, "
            "or remove it from `events`."
        )


def _listed(fields: Sequence[str]) -> str:
    return ", ".join(f"`{field}`" for field in fields)

"""What a trained version holds, for the terminal."""

import json
import math
from collections.abc import Sequence
from datetime import UTC, datetime

import numpy as np

from streamscore.bundle.bundle import Bundle, Group
from streamscore.bundle.names import find_key
from streamscore.bundle.routes import FALLBACK, UNKNOWN_ROUTE
from streamscore.cli.terminal import results, table
from streamscore.cli.version_reports import say
from streamscore.scoring.scorer import Scorer

_SHOWN_KEYS, _SHOWN_GROUPS = 25, 20
_KEYS_WITH_CLUSTERS, _SHOWN_CLUSTERS = 5, 10
_LONGEST_WHOLE_NUMBER = 1e15
_LAST_SECONDS_A_DAY = 432
"""Half a percent of the history."""


def print_training(bundle: Bundle) -> None:
    _print_origin(bundle)
    _print_keys(bundle, _busiest(bundle))
    _print_groups(bundle, bundle.manifest.groups, _SHOWN_GROUPS)


def print_version(bundle: Bundle, key: str | None) -> None:
    routes = _busiest(bundle) if key is None else find_key(key, bundle.names, "--key")
    events = bundle.events
    _print_origin(bundle)
    say(f"Preset: {bundle.manifest.model.preset}. Key: {', '.join(events.key_fields) or 'none'}.")
    say(f"Features: {', '.join(events.feature_names)}.")
    _print_keys(bundle, routes)
    shown = set(routes)
    _print_groups(bundle, [group for group in bundle.manifest.groups if group.route in shown], None)
    for route in routes[:_KEYS_WITH_CLUSTERS]:
        _print_clusters(bundle, route, _SHOWN_CLUSTERS if key is None else None)


def _busiest(bundle: Bundle) -> list[int]:
    rows = bundle.statistics.rows
    return [route for route in np.argsort(-rows, kind="stable").tolist() if rows[route]]


def _print_origin(bundle: Bundle) -> None:
    manifest = bundle.manifest
    over = f" over {_figure(manifest.days)} days" if manifest.days else ""
    say(f"Version {bundle.version} learned from {manifest.rows:,} rows{over}.")
    if manifest.refused_rows:
        say(f"Rows left out because they can't be read: {manifest.refused_rows:,}.")
    if manifest.excluded_rows:
        say(f"Rows left out by `training.exclude`: {manifest.excluded_rows:,}.")


def _print_keys(bundle: Bundle, routes: list[int]) -> None:
    scorer, rest = Scorer(bundle), routes[_SHOWN_KEYS:]
    lines = [_key_line(scorer, route) for route in routes[:_SHOWN_KEYS]]
    if rest:
        lines.append(_sum_line(scorer, f"{len(rest):,} more", rest))
    if len(routes) > 1:
        lines.append(_sum_line(scorer, "Total", routes))
    rate = "Alerts a day" if bundle.manifest.days else "Alerts a million"
    results.print(table(["Key", "Model", "Rows", "Held out", "Threshold", rate], lines, left=2))
    if rest:
        say("`streamscore models show --key KEY` shows any other key.")
    if UNKNOWN_ROUTE in routes:
        rare = bundle.manifest.distinct_keys - len(bundle.keys) + 1
        say(f"Keys with too few rows to be told apart, under {bundle.names[0]}: {rare:,}.")


def _key_line(scorer: Scorer, route: int) -> tuple[str, ...]:
    bundle = scorer.bundle
    return (
        bundle.names[route],
        "own" if bundle.own_model[route] else FALLBACK,
        f"{bundle.statistics.rows[route]:,}",
        f"{bundle.statistics.calibration_rows[route]:,}",
        f"{scorer.thresholds[route]:.9g}",
        _expected_alerts(scorer, [route]),
    )


def _sum_line(scorer: Scorer, name: str, routes: list[int]) -> tuple[str, ...]:
    own, rows = scorer.bundle.own_model[routes].sum(), scorer.bundle.statistics.rows[routes].sum()
    return name, f"{own:,} own", f"{rows:,}", "", "", _expected_alerts(scorer, routes)


def _expected_alerts(scorer: Scorer, routes: list[int]) -> str:
    """In a day, or without a time in a million events."""
    rows, days = scorer.bundle.statistics.rows[routes], scorer.bundle.manifest.days
    alerts = float(scorer.expected_alert_rates[routes] @ rows)
    return _figure(alerts / (days or max(rows.sum(), 1) / 1e6))


def _print_groups(bundle: Bundle, groups: Sequence[Group], most: int | None) -> None:
    if not groups:
        return
    say("Set aside as past incidents, so that a repeat alerts:")
    for group in groups[:most]:
        ranges = {name: _rounded_outward(*bounds) for name, bounds in group.ranges.items()}
        entry = {"key": bundle.names[group.route], "features": ranges}
        say(f"  {group.name}: {group.share:.2%} of its key's rows{_when(group, bundle)}")
        say(f"    {json.dumps(entry, ensure_ascii=False)}")
    if most is not None and len(groups) > most:
        say(f"  and {len(groups) - most:,} more, which `streamscore models show` lists")
    say("If one is normal, list its line under `training.normal` and train again.\n")


def _rounded_outward(low: float, high: float) -> tuple[float, float]:
    """
    >>> _rounded_outward(46_937.2, 63_371.9), _rounded_outward(1000.01234, 1000.03456)
    ((46000, 64000), (1000.012, 1000.035))
    >>> _rounded_outward(0.512, 104_321.0), _rounded_outward(-1.7976e308, 1.7976e308)
    ((0.51, 110000), (-1.7976e+308, 1.7976e+308))
    """
    return -_rounded_up(-low, high - low), _rounded_up(high, high - low)


def _rounded_up(end: float, width: float) -> float:
    """To two digits of the range's width, or of this end if it is nearer to 0 than that."""
    if abs(end) > _LONGEST_WHOLE_NUMBER:
        return end
    digits = 1 - math.floor(math.log10(max(min(width, abs(end)), 1e-300)))
    step = 10**-digits
    rounded: float = round(math.ceil(end / step) * step, digits)
    return rounded


def _when(group: Group, bundle: Bundle) -> str:
    if group.since is None or group.until is None:
        return ""
    since, until = (datetime.fromtimestamp(time, UTC) for time in (group.since, group.until))
    end, days = bundle.manifest.until or math.inf, bundle.manifest.days or 0
    ongoing = ", when the history ends" if end - group.until < days * _LAST_SECONDS_A_DAY else ""
    return f", from {since:%Y-%m-%dT%H:%M:%SZ} to {until:%Y-%m-%dT%H:%M:%SZ}{ongoing}"


def _print_clusters(bundle: Bundle, route: int, most: int | None) -> None:
    used = np.flatnonzero(bundle.clusters.routes == route)
    known = bundle.clusters
    clusters, rows, means = known.clusters[used], known.rows[used], known.mean_factors[used]
    codes = bundle.models.codes(clusters, np.full(len(used), bundle.routes.slots[route]))
    lines = [
        (
            clusters[entry],
            " ".join(map(str, codes[entry])),
            f"{rows[entry]:,}",
            f"{rows[entry] / rows.sum():.1%}",
            f"{means[entry]:.4g}",
        )
        for entry in np.argsort(-rows, kind="stable")[:most]
    ]
    largest = f", the largest {len(lines)} shown" if len(lines) < len(used) else ""
    say(f"Clusters of {bundle.names[route]}: {len(used)} in use{largest}")
    results.print(table(["Cluster", "Code", "Rows", "Share", "Mean outlier factor"], lines, left=0))


def _figure(number: float) -> str:
    """
    >>> [_figure(number) for number in (54540.2, 12.345, 0.00123)]
    ['54,540', '12.3', '0.00123']
    """
    return f"{number:,.0f}" if 100 <= abs(number) < 1e15 else f"{number:.3g}"

"""A backtest's summary in the terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
from rich.table import Table

from streamscore.cli.terminal import messages, printable, results, table
from streamscore.errors import UserError
from streamscore.evaluation.quality import Quality
from streamscore.evaluation.summary import Outcome, Summary
from streamscore.evaluation.wording import decimal, number, percent

_SHOWN_KEYS = 10


@contextmanager
def counting_rows() -> Iterator[Callable[[int], None]]:
    with messages.status("Scoring") as status:
        yield lambda rows: status.update(f"Scored {rows:,} rows")


def show_summary(summary: Summary, report: Path, *, as_json: bool) -> None:
    if as_json:
        sys.stdout.buffer.write(msgspec.json.encode(summary) + b"\n")
    else:
        _show_tables(summary)
    messages.print(printable(f"The report is in {report}."))


def show_refusals(summary: Summary, *, allowed: bool) -> None:
    lines = [
        f"{each.version} could not read {summary.rows - each.scored:,} of {summary.rows:,} rows. "
        f"The first: {each.first_refusal}"
        for each in _outcomes(summary)
        if each.refused
    ]
    if lines and not allowed:
        raise UserError("\n".join([*lines, "Correct them, or pass --allow-refused."]))
    for line in lines:
        messages.print(printable(line))


def _outcomes(summary: Summary) -> list[Outcome]:
    return [summary, summary.comparison.other] if summary.comparison else [summary]


def _show_tables(summary: Summary) -> None:
    results.print(_versions(_outcomes(summary)))
    if compared := summary.comparison:
        results.print(
            f"{compared.both_alert:,} events alert in both, {compared.only_this_alerts:,} only in "
            f"the first and {compared.only_other_alerts:,} only in the second.\n"
        )
    results.print(_keys(summary))
    if summary.quality:
        results.print(_detectors(summary.quality))


def _versions(outcomes: list[Outcome]) -> Table:
    columns = [
        (
            number(each.scored),
            number(each.alerts),
            percent(each.alert_rate),
            number(each.alerts_per_day),
            number(None if each.incidents is None else len(each.incidents)),
        )
        for each in outcomes
    ]
    names = ("Scored", "Alerts", "Alert rate", "Alerts a day", "Incidents")
    return table(("", *(each.version for each in outcomes)), zip(names, *columns, strict=True))


def _keys(summary: Summary) -> Table:
    rows = [
        (key.name, number(key.events), number(key.alerts), percent(key.alerts / key.events))
        for key in summary.keys[:_SHOWN_KEYS]
    ]
    title = f"{len(rows)} of {len(summary.keys):,} keys" if len(summary.keys) > len(rows) else ""
    return table(("Key", "Events", "Alerts", "Rate"), rows, title=title)


def _detectors(quality: Quality) -> Table:
    rows = [
        (
            each.name,
            decimal(each.roc_auc),
            decimal(each.average_precision),
            percent(each.precision),
            percent(each.recall),
        )
        for each in quality.detectors
    ]
    normal = " or ".join(value or "empty" for value in quality.normal_values)
    title = f"{quality.anomalies:,} anomalies; {quality.normal:,} normal rows, labelled {normal}"
    if quality.left_out:
        title += f"; {quality.left_out:,} left out"
    return table(("Detector", "ROC-AUC", "AP", "Precision", "Recall"), rows, title=title)

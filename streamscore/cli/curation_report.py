"""What `curate` tells the user."""

from collections.abc import Iterator

from streamscore.cli.terminal import messages, printable, results, table
from streamscore.curation.labels import telltales
from streamscore.curation.result import Curation
from streamscore.curation.selection import BANDS, UPPER_BANDS
from streamscore.curation.summary import ClassSummary
from streamscore.curation.table import fields_that_read

CLASSES_SHOWN = 40


def report(curation: Curation, *, rows_on_stdout: bool) -> None:
    console = messages if rows_on_stdout else results
    shown = sorted(curation.summary, key=lambda each: -each.rows)[:CLASSES_SHOWN]
    kind = "Key" if curation.table.label is None else "Class"
    counts = ["Rows", "Prototypes", "Borderline", "Outliers", "Selected", "Agreement"]
    console.print(table([kind, *counts], map(_counts, shown)))
    console.print(
        table(
            [kind, *BANDS[:UPPER_BANDS], "Lower"],
            ([each.name, *(f"{rows:,}" for rows in each.bands)] for each in shown),
            title="Rows by band of typicality",
        )
    )
    for note in _notes(curation):
        messages.print(printable(note))


def _counts(summary: ClassSummary) -> list[str]:
    counts = (
        summary.rows,
        summary.prototypes,
        summary.borderline,
        summary.outliers,
        summary.selected,
    )
    agreement = "" if summary.agreement is None else f"{summary.agreement:.2f}"
    return [summary.name, *(f"{count:,}" for count in counts), agreement]


def _notes(curation: Curation) -> Iterator[str]:
    yield "Agreement is the rank correlation of typicality with average similarity to the class."
    if len(curation.summary) > CLASSES_SHOWN:
        yield f"These are the largest {CLASSES_SHOWN} of {len(curation.summary):,}."
    if (label := curation.table.label) is None:
        return
    if unlabelled := (curation.verdict == "unlabelled").sum():
        yield f"Rows with no `{label}`, which were neither judged nor selected: {unlabelled:,}."
    for name in sorted(fields_that_read(label, curation.config.require_events())):
        yield f"`{name}` holds the label, so it was not used as a feature."
    for name in telltales(curation.table.features, curation.classes):
        yield f"`{name}` alone fixes the class. If it comes from the label, drop it from `events`."

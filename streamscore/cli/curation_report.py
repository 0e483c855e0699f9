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
    verdicts = ["Rows", "Prototypes", "Borderline", "Outliers", "Selected"]
    console.print(table([kind, *verdicts], map(_verdicts, shown)))
    bands = [band.partition("-")[2] for band in BANDS[:UPPER_BANDS]]
    title = "Rows by band of typicality, named by its lower edge"
    console.print(table([kind, *bands, "Lower", "Agreement"], map(_bands, shown), title=title))
    for note in _notes(curation):
        messages.print(printable(note))


def _verdicts(each: ClassSummary) -> list[str]:
    counts = (each.rows, each.prototypes, each.borderline, each.outliers, each.selected)
    return [each.name, *(f"{count:,}" for count in counts)]


def _bands(each: ClassSummary) -> list[str]:
    agreement = "" if each.agreement is None else f"{each.agreement:.2f}"
    return [each.name, *(f"{count:,}" for count in each.bands), agreement]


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

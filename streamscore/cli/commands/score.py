"""`streamscore score`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from streamscore.cli.arguments import AllowRefused, Data, Models, OptionalConfigPath, Since, Until
from streamscore.cli.terminal import messages, printable
from streamscore.errors import UserError

if TYPE_CHECKING:
    from streamscore.workflows.score_file import Tally


def score(
    data: Data,
    models: Models,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="A .csv, .tsv, .jsonl or .parquet file to write."),
    ] = None,
    output_format: Annotated[
        Literal["csv", "tsv", "jsonl", "parquet"] | None,
        typer.Option("--format", help="Default: by the file's name, or CSV on standard output."),
    ] = None,
    config: OptionalConfigPath = None,
    since: Since = None,
    until: Until = None,
    allow_refused: AllowRefused = False,
) -> None:
    """Write each row of the data with its outlier factor, rank and alert."""
    from streamscore.bundle.folder import ModelFolder
    from streamscore.config import Config, load_config
    from streamscore.events.sources import source_for
    from streamscore.scoring.scorer import Scorer
    from streamscore.workflows.score_file import score_file

    settings, folder = load_config(config) if config else Config(), ModelFolder(models)
    source = source_for(data, settings if config else None, since, until)
    scorer = Scorer.for_config(folder.load(), settings)
    if notice := folder.notice():
        messages.print(printable(notice))
    tally = score_file(source, scorer, settings.files, output, output_format)
    _report(tally)
    if tally.refused:
        summary = f"{tally.refused:,} of {tally.rows + tally.refused:,} rows could not be read."
        lines = [f"{summary} Each has its reason in the `error` column.", *tally.first_refusals]
        if not allow_refused:
            raise UserError("\n".join([*lines, "Correct them, or pass --allow-refused."]))
        messages.print("\n".join(map(printable, lines)))


def _report(tally: "Tally") -> None:
    messages.print(
        f"Rows scored: {tally.rows:,}. By the fallback: {tally.fallbacks:,}. "
        f"Alerts: {tally.alerts:,}."
    )
    if tally.rows and tally.always_absent:
        names = ", ".join(f"`{name}`" for name in tally.always_absent)
        messages.print(printable(f"No row has a value for {names}. Has a field been renamed?"))

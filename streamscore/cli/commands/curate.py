"""`streamscore curate`"""

from pathlib import Path
from typing import Annotated, Literal

import typer

from streamscore.cli.arguments import AllowRefused, ConfigPath, Data, Since, Until


def curate(
    data: Data,
    config: ConfigPath,
    label: Annotated[
        str | None, typer.Option(help="The field that holds each row's class.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            help="A .csv, .tsv, .jsonl or .parquet file. Default: standard output.",
        ),
    ] = None,
    select: Annotated[
        Literal["bands", "most", "least", "inliers"] | None,
        typer.Option(help="Which rows of each class to select. Default: bands."),
    ] = None,
    share: Annotated[
        float | None, typer.Option(help="The share of each class to select. Default: 0.2.")
    ] = None,
    only_selected: Annotated[
        bool, typer.Option("--only-selected", help="Write the selected rows, and no scores.")
    ] = False,
    impute: Annotated[
        bool, typer.Option("--impute", help="Add a filled copy of each feature that has gaps.")
    ] = False,
    allow_refused: AllowRefused = False,
    since: Since = None,
    until: Until = None,
) -> None:
    """Score how typical each row is, find outliers and select a training set."""
    from streamscore.cli.curation_report import report
    from streamscore.curation.judging import judge
    from streamscore.curation.table import Table
    from streamscore.curation.writing import write
    from streamscore.events.outputs.writing import open_output
    from streamscore.events.sources import source_for
    from streamscore.training.api import config_from

    settings = config_from(config, curation={"select": select, "share": share})
    with open_output(output) as rows:
        table = Table.read(source_for(data, settings, since, until), settings, label)
        curation = judge(table, settings)
        write(curation, rows, only_selected=only_selected, impute=impute)
    report(curation, rows_on_stdout=output is None or str(output) == "-")
    if not allow_refused:
        table.require_readable()

from pathlib import Path
from typing import Annotated

import typer

from streamscore.cli.arguments import AllowRefused, Data, Models, OptionalConfigPath, Since, Until

Label = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="The field that says which rows are normal.")
]
Normal = Annotated[
    list[str] | None,
    typer.Option(
        metavar="VALUE",
        help="A label that means normal; may be repeated. Usual ones, such as 0, need no mention.",
    ),
]
Version = Annotated[
    str | None,
    typer.Option(help="The version to test, or `candidate`. By default the one in use."),
]
Compare = Annotated[
    str | None, typer.Option(metavar="VERSION", help="A second version, or `candidate`.")
]
Rate = Annotated[
    float | None, typer.Option(help="Events a second, to find incidents where rows have no time.")
]
Report = Annotated[
    Path | None, typer.Option("--output", "-o", help="The HTML report. Default: report.html.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the whole summary as JSON.")]


def evaluate(
    data: Data,
    models: Models,
    config: OptionalConfigPath = None,
    label: Label = None,
    normal: Normal = None,
    version: Version = None,
    compare: Compare = None,
    rate: Rate = None,
    output: Report = None,
    as_json: AsJson = False,
    allow_refused: AllowRefused = False,
    since: Since = None,
    until: Until = None,
) -> None:
    """Backtest a version on history, labelled or not, and write an HTML report."""
    from streamscore.bundle.folder import ModelFolder
    from streamscore.cli.evaluation_screen import counting_rows, show_refusals, show_summary
    from streamscore.config import Config, load_config
    from streamscore.evaluation import evaluate as evaluation
    from streamscore.evaluation.report import default_path, open_report
    from streamscore.events.sources import source_for

    settings = load_config(config) if config else None
    folder, output = ModelFolder(models), output or default_path()
    with open_report(output, data) as write_report, counting_rows() as progress:
        summary = evaluation.evaluate(
            source_for(data, settings, since, until),
            evaluation.load_version(folder, version),
            settings or Config(),
            other=evaluation.load_version(folder, compare) if compare else None,
            label=label,
            normal=normal or (),
            rate=rate,
            progress=progress,
        )
        write_report(summary)
    show_summary(summary, output, as_json=as_json)
    show_refusals(summary, allowed=allow_refused)

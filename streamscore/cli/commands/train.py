"""`streamscore train`."""

from pathlib import Path
from typing import Annotated

import typer

from streamscore.cli.arguments import ConfigPath, Data, Since, Until


def train(
    data: Data,
    config: ConfigPath,
    output: Annotated[
        Path,
        typer.Option("--output", "-o", help="The folder of model versions.", show_default=False),
    ],
    since: Since = None,
    until: Until = None,
    promote: Annotated[
        bool, typer.Option(help="Put the new version in use if it passes the check.")
    ] = True,
    force: Annotated[bool, typer.Option("--force", help="Promote without the check.")] = False,
    allow_refused: Annotated[
        bool, typer.Option("--allow-refused", help="Leave out rows that can't be read.")
    ] = False,
    curate: Annotated[
        bool, typer.Option("--curate", help="Fit each model on its typical rows only.")
    ] = False,
) -> None:
    """Train a model for each key, and add them to a folder as a new version."""
    from streamscore.bundle.folder import ModelFolder
    from streamscore.cli import model_reports, version_reports
    from streamscore.cli.progress import progress_bars
    from streamscore.config import load_config
    from streamscore.errors import UserError
    from streamscore.events.sources import source_for
    from streamscore.workflows import api, promotion

    if force and not promote:
        raise UserError("Give --force or --no-promote, not both.")
    settings, folder = load_config(config), ModelFolder(output)
    source = source_for(data, settings, since, until)
    folder.require_writable()
    with progress_bars() as progress:
        refusing = {"allow_refused": True} if allow_refused else {}
        bundle = api.train(source, settings, curate=curate, progress=progress, **refusing)
    folder.add(bundle)
    model_reports.print_training(bundle)
    version = bundle.version
    del bundle  # The check loads two more, and each may be large.
    if not promote and (notice := folder.notice()):
        version_reports.say(notice)
        return
    try:
        version_reports.print_promotion(promotion.promote(output, version, force=force))
    except promotion.CheckFailedError as failure:
        version_reports.say(str(failure))

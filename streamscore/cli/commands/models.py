"""`streamscore models`."""

from typing import Annotated

import typer

from streamscore.cli.arguments import Models, OptionalConfigPath, Since, Until

models = typer.Typer(no_args_is_help=True, help="Inspect and switch model versions.")


@models.command("list")
def list_versions(folder: Models) -> None:
    """List the versions, and which one is in use."""
    from streamscore.bundle.folder import ModelFolder
    from streamscore.cli import version_reports

    version_reports.print_versions(ModelFolder(folder))


@models.command()
def show(
    folder: Models,
    version: Annotated[str | None, typer.Argument(help="By default, the one in use.")] = None,
    key: Annotated[str | None, typer.Option(help="Show this key alone, with all clusters.")] = None,
) -> None:
    """Show a version's keys, thresholds, set-aside groups and clusters."""
    from streamscore.bundle.folder import ModelFolder
    from streamscore.cli import model_reports

    model_reports.print_version(ModelFolder(folder).load(version), key)


@models.command()
def promote(
    folder: Models,
    version: Annotated[str | None, typer.Argument(help="By default, the newest.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Skip the check.")] = False,
    data: Annotated[
        str | None,
        typer.Option(help="Check on this file or kafka:TOPIC, not on the version's own events."),
    ] = None,
    config: OptionalConfigPath = None,
    since: Since = None,
    until: Until = None,
) -> None:
    """Put a version in use, if it passes the check against the current one."""
    from streamscore.cli import version_reports
    from streamscore.config import Config, load_config
    from streamscore.events.sources import source_for
    from streamscore.workflows import promotion

    settings = load_config(config) if config else None
    source = source_for(data or "", settings, since, until) or None
    files = (settings or Config()).files
    done = promotion.promote(folder, version, force=force, data=source, files=files)
    version_reports.print_promotion(done)


@models.command()
def rollback(folder: Models) -> None:
    """Return to the version that was in use before."""
    from streamscore.bundle.folder import ModelFolder

    print(f"Version {ModelFolder(folder).rollback()} is in use again.")

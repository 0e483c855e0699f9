from typing import Annotated

import typer

from streamscore.cli.arguments import ConfigPath, Models

Shadow = Annotated[
    bool,
    typer.Option(
        "--shadow", help="Also score with the newest unpromoted version, for the metrics only."
    ),
]


def serve(config: ConfigPath, models: Models, shadow: Shadow = False) -> None:
    """Score the events topic, and publish alerts and dead letters."""
    from streamscore.cli.logs import start_logging
    from streamscore.stream.signals import stop_on_signals

    start_logging()
    # Entered before the slow imports, so that an early signal also ends in a clean stop.
    with stop_on_signals() as stop:
        from streamscore.bundle.folder import ModelFolder
        from streamscore.config.loading import load_config
        from streamscore.stream.service import run_service
        from streamscore.stream.shell import open_shell

        settings = load_config(config)
        with open_shell(settings.metrics, stop) as shell:
            run_service(settings, ModelFolder(models), shell, shadow=shadow)

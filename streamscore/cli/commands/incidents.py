from typing import Annotated

import typer

from streamscore.cli.arguments import ConfigPath

MetricsPort = Annotated[
    int | None,
    typer.Option(min=0, max=65535, help="In place of `metrics.port`, which `serve` may hold."),
]


def incidents(config: ConfigPath, metrics_port: MetricsPort = None) -> None:
    """Group the alerts topic into incidents, and tell Alertmanager."""
    from streamscore.cli.logs import start_logging
    from streamscore.stream.signals import stop_on_signals

    start_logging()
    with stop_on_signals() as stop:
        from msgspec.structs import replace

        from streamscore.config.loading import load_config
        from streamscore.stream.incidents.loop import run_incidents
        from streamscore.stream.shell import open_shell

        settings = load_config(config)
        port = settings.metrics.port if metrics_port is None else metrics_port
        with open_shell(replace(settings.metrics, port=port), stop) as shell:
            run_incidents(settings, shell)

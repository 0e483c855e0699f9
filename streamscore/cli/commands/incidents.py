from streamscore.cli.arguments import ConfigPath


def incidents(config: ConfigPath) -> None:
    """Group the alerts topic into incidents, and tell Alertmanager."""
    from streamscore.cli.logs import start_logging
    from streamscore.stream.signals import stop_on_signals

    start_logging()
    with stop_on_signals() as stop:
        from streamscore.config.loading import load_config
        from streamscore.stream.incidents.loop import run_incidents
        from streamscore.stream.shell import open_shell

        settings = load_config(config)
        with open_shell(settings.metrics, stop) as shell:
            run_incidents(settings, shell)

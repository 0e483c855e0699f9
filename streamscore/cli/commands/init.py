"""`streamscore init`"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from streamscore.cli.arguments import Data, Since, Until
from streamscore.cli.terminal import messages


def init(
    data: Data,
    config: Annotated[
        Path | None,
        typer.Option(
            "--config", "-c", help="A config to read with, and to keep all but `events` of."
        ),
    ] = None,
    bootstrap_servers: Annotated[
        str | None, typer.Option("--bootstrap-servers", "-b", help="The cluster of a topic.")
    ] = None,
    since: Since = None,
    until: Until = None,
) -> None:
    """Print a commented config, proposed from a sample of the data."""
    from streamscore.events.inference.starter import starter_config

    with messages.status("Sampling"):
        text = starter_config(data, config, bootstrap_servers, since, until)
    sys.stdout.buffer.write(text.encode())

"""The arguments that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Data = Annotated[
    str,
    typer.Argument(
        metavar="DATA",
        help="A file, a glob, - for standard input, or kafka:TOPIC.",
        show_default=False,
    ),
]
Since = Annotated[
    str | None, typer.Option(help="Read a topic from this time: ISO 8601, or an age such as 7d.")
]
Until = Annotated[str | None, typer.Option(help="Read a topic up to this time.")]
AllowRefused = Annotated[
    bool, typer.Option("--allow-refused", help="Exit 0 even if some rows can't be read.")
]

_config = typer.Option("--config", "-c", help="The YAML config.", show_default=False)
ConfigPath = Annotated[Path, _config]
OptionalConfigPath = Annotated[Path | None, _config]
Models = Annotated[
    Path, typer.Option("--models", "-m", help="The folder of model versions.", show_default=False)
]

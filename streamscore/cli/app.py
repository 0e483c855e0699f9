"""The `streamscore` command."""

import sys
from importlib import import_module
from pkgutil import iter_modules

import typer

from streamscore.cli import commands
from streamscore.cli.terminal import printable
from streamscore.errors import StreamscoreError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


@app.callback()
def describe() -> None:
    """Train a model for each kind of event, then score a Kafka topic and publish alerts."""


for module in iter_modules(commands.__path__):
    command = getattr(import_module(f"{commands.__name__}.{module.name}"), module.name)
    if isinstance(command, typer.Typer):
        app.add_typer(command, name=module.name)
    else:
        app.command()(command)


def main() -> None:
    try:
        app(prog_name="streamscore")
    except StreamscoreError as error:
        lines = "\n".join(map(printable, str(error).split("\n")))
        print(f"error: {lines}", file=sys.stderr)
        sys.exit(error.exit_code)

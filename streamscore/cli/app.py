"""The `streamscore` command."""

import sys

import typer

from streamscore.cli.commands.curate import curate
from streamscore.cli.commands.demo import demo
from streamscore.cli.commands.evaluate import evaluate
from streamscore.cli.commands.incidents import incidents
from streamscore.cli.commands.init import init
from streamscore.cli.commands.models import models
from streamscore.cli.commands.replay import replay
from streamscore.cli.commands.score import score
from streamscore.cli.commands.serve import serve
from streamscore.cli.commands.train import train
from streamscore.cli.terminal import printable
from streamscore.cli.without_pandas import keep_pandas_unloaded
from streamscore.errors import StreamscoreError

app = typer.Typer(
    help="Train a model for each kind of event, then score a Kafka topic and publish alerts.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (demo, init, train, evaluate, score, serve, incidents, replay, curate):
    app.command()(command)
app.add_typer(models, name="models")


def main() -> None:
    keep_pandas_unloaded()
    try:
        app(prog_name="streamscore")
    except StreamscoreError as error:
        lines = "\n".join(map(printable, str(error).split("\n")))
        print(f"error: {lines}", file=sys.stderr)
        sys.exit(error.exit_code)

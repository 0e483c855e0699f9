"""`streamscore replay`."""

from typing import Annotated

import typer

from streamscore.cli.arguments import ConfigPath, Data, Since, Until
from streamscore.cli.terminal import messages, printable
from streamscore.errors import StreamscoreError, UserError

Rate = Annotated[
    float | None, typer.Option(help="Events a second. Default: as fast as Kafka takes them.")
]


def replay(
    data: Data, config: ConfigPath, rate: Rate = None, since: Since = None, until: Until = None
) -> None:
    """Publish a file's rows, or the dead letters in kafka:TOPIC, to the events topic."""
    from streamscore.config import load_config
    from streamscore.events.sources import source_for
    from streamscore.workflows.replay import replay

    if rate is not None and not 0 < rate < float("inf"):
        raise UserError("--rate must be a number above 0.")
    settings = load_config(config)
    tally = replay(source_for(data, settings, since, until), settings, rate)
    topic = settings.require_kafka().topics.events
    messages.print(printable(f"Events sent to {topic}: {tally.sent:,}."))
    if tally.foreign:
        messages.print(f"Left out, since they came from another topic: {tally.foreign:,}.")
    if tally.gone:
        raise StreamscoreError(
            f"Dead letters not sent: {tally.gone:,}. They hold only a pointer to their event, "
            f"which {topic} no longer has."
        )

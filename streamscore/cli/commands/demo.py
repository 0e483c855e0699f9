import logging
import math
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from streamscore.cli.terminal import messages, printable, results

History = Annotated[
    Path | None,
    typer.Option(metavar="FILE.jsonl", help="Instead, write the generated history to a file."),
]
Send = Annotated[
    Path | None,
    typer.Option(metavar="CONFIG", help="Instead, send generated events to this config's topic."),
]
Rate = Annotated[int, typer.Option(min=1, max=10_000, help="Events a second.")]
Seconds = Annotated[
    float | None,
    typer.Option(min=1, help="How long events flow: 12 s, or with --send until stopped."),
]


def demo(
    history: History = None,
    send: Send = None,
    rate: Rate = 1000,
    seconds: Seconds = None,
) -> None:
    """Train on generated events, then score a stream with planted incidents. Needs no set-up."""
    from streamscore.cli.logs import start_logging

    start_logging(logging.WARNING)
    if history:
        _write_history(history)
    if send:
        _send(send, rate, seconds or math.inf)
    if not history and not send:
        _show(rate, seconds or 12)


def _write_history(path: Path) -> None:
    from streamscore.workflows.traffic import HISTORY_EVENTS, write_history

    write_history(path)
    messages.print(printable(f"Wrote {HISTORY_EVENTS:,} generated events to {path}."))


def _send(config: Path, rate: int, seconds: float) -> None:
    from streamscore.config.loading import load_config
    from streamscore.stream.signals import stop_on_signals
    from streamscore.workflows.traffic import send_traffic

    kafka = load_config(config).require_kafka()
    messages.print(printable(f"Sending generated events to {kafka.topics.events}."))
    sent: Counter[str | None] = Counter()
    with stop_on_signals() as stop:
        send_traffic(kafka, rate, seconds, stop, sent)
    messages.print(f"Sent {sent.total():,} events, {sent.total() - sent[None]:,} of them planted.")


def _show(rate: int, seconds: float) -> None:
    messages.print(
        "All events here are generated: five services, with four planted incidents.\n"
        "The models and the service are the real ones, on librdkafka's built-in broker.\n"
    )
    from rich.live import Live

    from streamscore.cli.demo_screen import outcome, progress
    from streamscore.workflows.demo import Tally, run_demo

    tally = Tally()
    with Live(console=messages, get_renderable=lambda: progress(tally), transient=True):
        run_demo(tally, rate, seconds)
    results.print(outcome(tally))

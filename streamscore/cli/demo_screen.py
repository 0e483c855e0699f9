"""What `demo` draws: the latest alerts while it runs, and then what was caught."""

from rich.console import Group, RenderableType
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from streamscore.alerts.record import Alert
from streamscore.cli.terminal import table
from streamscore.workflows.demo import Tally
from streamscore.workflows.traffic import INCIDENTS

LATEST = 10
_SPINNER = Spinner("dots")


def progress(tally: Tally) -> RenderableType:
    counts = f": {tally.sent.copy().total():,} events, {len(tally.alerts):,} alerts"
    _SPINNER.update(text=Text(tally.stage + (counts if tally.sent else "")))
    if not tally.sent:
        return _SPINNER
    return Group(_SPINNER, _alerts("", [alert for alert, _ in tally.alerts[-LATEST:]]))


def outcome(tally: Tally) -> RenderableType:
    first_alerts = {planted: alert for alert, planted in reversed(tally.alerts)}
    names = [incident.name for incident in INCIDENTS if tally.sent[incident.name]]
    rows = [_caught(tally, name) for name in (*names, None) if tally.sent[name]]
    return Group(
        _alerts(
            "The first alert of each planted incident",
            [first_alerts[name] for name in names if name in first_alerts],
        ),
        table(["generated traffic", "events", "alerts", "share"], rows, title="What was caught"),
        Text("Next, with your own events: streamscore init DATA > config.yaml"),
    )


def _caught(tally: Tally, planted: str | None) -> tuple[str, ...]:
    sent, alerted = tally.sent[planted], tally.alerted[planted]
    return planted or "normal events", f"{sent:,}", f"{alerted:,}", f"{alerted / sent:.2%}"


def _alerts(title: str, alerts: list[Alert]) -> Table:
    headings = ["time", "service", "main reason", "observed", "expected", "rank"]
    return table(headings, map(_row, alerts), left=3, title=title)


def _row(alert: Alert) -> tuple[str, ...]:
    reason = alert.reasons[0]
    values = map(_value, (reason.observed, reason.expected))
    return f"{alert.time:%H:%M:%S}", alert.model, reason.feature, *values, f"{alert.rank:.6f}"


def _value(value: float | str | None) -> str:
    return f"{value:,.0f}" if isinstance(value, float) else str(value)

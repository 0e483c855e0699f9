"""A summary as one HTML page that needs no other file, no script and no network."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from streamscore.errors import UserError
from streamscore.evaluation import charts, wording
from streamscore.evaluation.summary import ALIKE_AT_THE_TOP, Summary
from streamscore.events.keys import key_name
from streamscore.events.outputs.target import open_target

_SIGNATURE = b'<meta name="generator" content="streamscore">'
_TEMPLATES = Environment(
    loader=PackageLoader("streamscore.evaluation"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {
    "count": "{:,}".format,
    "decimal": wording.decimal,
    "duration": wording.duration,
    "key_name": lambda key: key_name(tuple(key.values())),
    "number": wording.number,
    "percent": wording.percent,
    "place": wording.place,
}


def render_report(summary: Summary, data_name: str) -> str:
    page = _TEMPLATES.get_template("report.html")
    return page.render(summary=summary, data=data_name, charts=charts, alike=ALIKE_AT_THE_TOP)


def default_path() -> Path:
    """Unasked, only an earlier report is replaced."""
    path = Path("report.html")
    if path.is_file() and _SIGNATURE not in path.read_bytes():
        raise UserError(f"{path} exists, and is not a backtest. Name the report with --output.")
    return path


@contextmanager
def open_report(path: Path, data: str) -> Iterator[Callable[[Summary], object]]:
    """Opened before the backtest, so that a path that can't be written wastes no time."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise UserError(f"The report is a web page, so its name must end in .html, unlike {path}.")
    name = "standard input" if data == "-" else Path(data).name
    with open_target(path) as sink:
        yield lambda summary: sink.write(render_report(summary, name).encode(errors="replace"))

"""The report, as headless Chromium builds it."""

import os
import shutil
import subprocess
from collections import defaultdict
from html.parser import HTMLParser

import pytest

import streamscore
from streamscore.errors import UserError
from streamscore.evaluation.evaluate import evaluate
from streamscore.evaluation.report import open_report, render_report
from tests.evaluation.conftest import ATTACK, attacked, connections
from tests.support.requirements import unavailable

HOSTILE = "\"'></title></svg></table><img src=x onerror=alert(1)>{{ 7*7 }}"
QUIET = "gpu", "quic", "background-networking", "component-update", "sync"


class Page(HTMLParser):
    """The tags and the text of each section, by its id."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.text, self.attributes = defaultdict(list), defaultdict(str), set()
        self._section = None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        if tag == "section":
            self._section = dict(attributes)["id"]
        self.tags[self._section].append(tag)
        self.attributes |= set(dict(attributes))

    def handle_data(self, data):
        self.text[self._section] += data


def in_chromium(path):
    browser = next(filter(None, map(shutil.which, ["chromium", "google-chrome"])), None)
    if browser is None:
        unavailable("the report's test needs chromium on the PATH")
    flags = ["--headless", "--no-first-run", *(f"--disable-{feature}" for feature in QUIET)]
    flags += ["--no-sandbox"] if os.geteuid() == 0 else []
    command = [browser, *flags, f"--user-data-dir={path.parent / 'profile'}", "--dump-dom"]
    done = subprocess.run([*command, path.as_uri()], capture_output=True, text=True, check=True)
    return Page(done.stdout)


def test_a_browser_shows_every_part_and_users_text_stays_text(timeless, tmp_path):
    def disguised(data):
        return data | {f"sent{HOSTILE}": data["sent"], "zone": data.get("zone", ["eu"] * 4000)}

    services = ("web", f"dns{HOSTILE}")
    history = disguised(connections(0, services))
    settings = {"features": [f"sent{HOSTILE}", "received"], "categorical": ["zone"], "time": "ts"}
    bundle = streamscore.train(history, key="service", **settings)
    data = disguised(attacked(services))
    data["label"][ATTACK] = [f"label{HOSTILE}"] * 40
    data["zone"][5] = f"zone{HOSTILE}"
    data["received"] = ["<b>many", *data["received"][1:].tolist()]
    summary = evaluate(data, bundle, other=timeless, label="label")
    (tmp_path / "report.html").write_text(render_report(summary, f"file{HOSTILE}"))

    page = in_chromium(tmp_path / "report.html")

    assert f"file{HOSTILE}" in page.text[None]
    assert "<b>many" in page.text["refused"]
    assert f"label{HOSTILE}" in page.text["quality"]
    for section in ("timeline", "incidents", "keys", "alerts", "clusters"):
        assert f"dns{HOSTILE}" in page.text[section]
    assert f"sent{HOSTILE}" in page.text["alerts"]
    assert f"zone{HOSTILE}" in page.text["alerts"]
    assert timeless.version in page.text["comparison"]
    assert page.tags["coverage"].count("polyline") == 4
    assert page.tags["precision"].count("polyline") == 2
    assert page.tags["ranks"].count("rect") == 20
    assert not {"img", "script", "link"} & {tag for tags in page.tags.values() for tag in tags}
    assert not {"src", "href", "onerror"} & page.attributes


@pytest.mark.parametrize("label", [None, "label"])
def test_one_quiet_row_still_makes_a_report(timeless, label):
    summary = evaluate({"received": [1000], "label": [0]}, timeless, label=label)
    page = Page(render_report(summary, "one.csv"))
    assert "No event alerts" in page.text["alerts"]
    assert "--rate" in page.text["incidents"]


@pytest.mark.parametrize(
    ("name", "message"), [("data.csv", "must end in .html"), ("no/a.html", "can't be written")]
)
def test_a_bad_place_for_the_report_is_refused_before_any_work(tmp_path, name, message):
    with pytest.raises(UserError, match=message), open_report(tmp_path / name, "data.csv"):
        pytest.fail("the work began")

import re
import shlex

import pytest
from typer.main import get_command

from streamscore.cli.app import app
from streamscore.config import parse_config
from streamscore.config.yaml_text import parse_yaml
from tests.docs.pages import PAGES, blocks


def pages_with(*languages):
    found = [page for page in PAGES if any(blocks(page, language) for language in languages)]
    return pytest.mark.parametrize("page", found, ids=lambda page: page.name)


@pages_with("python")
def test_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(blocks(page, "python")), {})


@pages_with("yaml")
def test_config_examples_are_valid(page):
    for block in blocks(page, "yaml"):
        settings = parse_yaml(block.encode())
        parse_config(settings.get("config", settings))  # Helm values hold it under `config`


@pages_with("sh", "console")
def test_commands_and_options_exist(page):
    text = "".join(blocks(page, "sh") + blocks(page, "console"))
    for line in re.findall(r"^(?:\$ )?streamscore (.*)", text, re.MULTILINE):
        words, command = shlex.split(line, comments=True), get_command(app)
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        known = {name for each in command.params for name in each.opts + each.secondary_opts}
        assert {word for word in words if re.match(r"--?\w", word)} <= known, line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]

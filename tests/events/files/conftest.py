import pytest

from streamscore.events.inputs import text


@pytest.fixture
def saved(tmp_path, monkeypatch):
    """Save text or bytes in the working folder, and return the file's short name."""
    monkeypatch.chdir(tmp_path)

    def save(content, name="events.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return save


@pytest.fixture
def small_blocks(monkeypatch):
    """Make a file of a few kilobytes span many blocks."""
    monkeypatch.setattr(text, "BLOCK", 200)

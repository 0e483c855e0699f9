"""What a test needs from outside the checkout."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
DATA = Path(os.environ.get("STREAMSCORE_DATA", ROOT / "data"))


def unavailable(reason):
    """Skip the test, except in CI, where everything must be there."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def public_data(name):
    if not (DATA / name).exists():
        unavailable(f"{name} is not in {DATA}; point STREAMSCORE_DATA at the public data sets")
    return DATA / name

import pytest
from hypothesis import settings

from tests.support.broker import open_broker

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def broker():
    with open_broker() as running:
        yield running

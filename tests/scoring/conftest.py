import pytest

from tests.support.histories import traffic, trained


@pytest.fixture(scope="package")
def bundle():
    return trained(traffic(), categorical=["method"])

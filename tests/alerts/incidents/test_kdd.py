import pyarrow.csv
import pytest

from benchmarks.incidents import second_half, shuffled_day
from tests.support.requirements import public_data


@pytest.fixture(scope="module")
def http():
    return pyarrow.csv.read_csv(public_data("kdd99_http.csv.gz"))


def test_thousands_of_alerts_become_a_few_incidents_that_hold_the_intrusions(http):
    outcome = second_half(http, seed=0)
    assert outcome.incidents <= 15
    assert outcome.intrusions_held >= 0.99 * outcome.intrusions > 2000


def test_a_day_of_shuffled_normal_rows_gives_at_most_one_incident(http):
    outcome = shuffled_day(http, seed=0)
    assert outcome.alerts > 4000
    assert outcome.incidents <= 1

import pytest

from tests.support.generated import generated_bundle


@pytest.fixture
def models(tmp_path):
    generated_bundle().save(tmp_path / "models")
    return tmp_path / "models"


@pytest.fixture
def kafka(broker):
    return broker.settings(partitions=2)


@pytest.fixture
def send(broker, kafka):
    return lambda values, **fields: broker.produce(kafka["topics"]["events"], values, **fields)


@pytest.fixture
def alerts(broker, kafka):
    return lambda: broker.read_json(kafka["topics"]["alerts"])


@pytest.fixture
def dead_letters(broker, kafka):
    return lambda: sorted(broker.read(kafka["topics"]["dead_letters"]), key=_source_offset)


def _source_offset(message):
    return int(dict(message.headers())["streamscore.offset"])

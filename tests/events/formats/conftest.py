from pathlib import Path

import pytest
from google.protobuf.message_factory import GetMessageClass

from streamscore.events.formats.protobuf_schemas import local_message
from tests.support.registry import RegistryStub


@pytest.fixture
def registry():
    with RegistryStub() as stub:
        yield stub


@pytest.fixture(scope="session")
def proto_file():
    return Path(__file__).parent / "protos" / "request.proto"


@pytest.fixture(scope="session")
def request_type(proto_file):
    return GetMessageClass(local_message(proto_file, "Request"))

"""Apache Kafka in a container, published on loopback."""

import shutil
import subprocess
from contextlib import contextmanager

from tests.support.java_kafka import KAFKA_VERSION, quick_settings
from tests.support.programs import free_port


def docker_runs():
    if not shutil.which("docker"):
        return False
    return subprocess.run(["docker", "info"], capture_output=True).returncode == 0


@contextmanager
def docker_address():
    # The library's own KafkaContainer starts Confluent's image only.
    from testcontainers.core.container import DockerContainer

    port = free_port()
    settings = quick_settings(1) | {
        "process.roles": "broker,controller",
        "node.id": 1,
        "controller.quorum.voters": "1@localhost:9093",
        "controller.listener.names": "CONTROLLER",
        "inter.broker.listener.name": "INSIDE",
        "listeners": "OUTSIDE://:9092,CONTROLLER://:9093,INSIDE://:9094",
        "advertised.listeners": f"OUTSIDE://127.0.0.1:{port},INSIDE://localhost:9094",
        "listener.security.protocol.map": "OUTSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT,INSIDE:PLAINTEXT",
    }
    container = DockerContainer(f"apache/kafka:{KAFKA_VERSION}")
    container.with_bind_ports(9092, ("127.0.0.1", port))
    for name, value in settings.items():
        container.with_env("KAFKA_" + name.upper().replace(".", "_"), str(value))
    with container:
        yield f"127.0.0.1:{port}"

"""Apache Kafka as child processes on loopback, from the jars on Maven Central."""

import base64
import os
import shutil
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path

from tests.support.programs import free_port
from tests.support.requirements import unavailable

KAFKA_VERSION = "4.2.1"
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "streamscore"

POM = f"""<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>streamscore</groupId><artifactId>broker</artifactId><version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.apache.kafka</groupId><artifactId>kafka_2.13</artifactId>
      <version>{KAFKA_VERSION}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.logging.log4j</groupId><artifactId>log4j-slf4j-impl</artifactId>
      <version>2.25.4</version>
    </dependency>
  </dependencies>
</project>"""

# Starts sooner and leaves the cores to the code under test.
LIGHT_JVM = ("-Xmx400m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1")
FULL_JVM = ("-Xmx1g",)


def quick_settings(nodes):
    """Small internal topics and short timers, so that faults play out in seconds."""
    replicas, in_sync = min(nodes, 3), min(nodes, 2)
    return {
        "auto.create.topics.enable": "false",
        "default.replication.factor": replicas,
        "min.insync.replicas": in_sync,
        "offsets.topic.replication.factor": replicas,
        "offsets.topic.num.partitions": nodes,
        "transaction.state.log.replication.factor": replicas,
        "transaction.state.log.min.isr": in_sync,
        "transaction.state.log.num.partitions": nodes,
        "share.coordinator.state.topic.replication.factor": replicas,
        "share.coordinator.state.topic.min.isr": in_sync,
        "group.initial.rebalance.delay.ms": 0,
        "group.min.session.timeout.ms": 1000,
        "group.consumer.min.session.timeout.ms": 3000,
        "group.consumer.session.timeout.ms": 6000,
        "group.consumer.min.heartbeat.interval.ms": 500,
        "group.consumer.heartbeat.interval.ms": 500,
        "transaction.abort.timed.out.transaction.cleanup.interval.ms": 1000,
        "log.cleaner.dedupe.buffer.size": 8388608,
        "log.cleaner.backoff.ms": 500,
        "log.initial.task.delay.ms": 100,
        "num.network.threads": 2,
        "num.io.threads": 2,
    }


def kafka_jars():
    jars = CACHE / f"kafka-{KAFKA_VERSION}"
    if not shutil.which("java") or not (jars.exists() or shutil.which("mvn")):
        unavailable("this test starts Apache Kafka itself, which needs Java 17+ and Maven")
    if not jars.exists():
        _download(jars)
    return jars


def _download(jars):
    CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=CACHE) as work:
        Path(work, "pom.xml").write_text(POM)
        copy = ["dependency:copy-dependencies", "-DincludeScope=runtime", "-DoutputDirectory=jars"]
        maven = subprocess.run(["mvn", "-B", *copy], cwd=work, capture_output=True, text=True)
        if maven.returncode:
            unavailable(f"Maven could not fetch Apache Kafka:\n{maven.stdout[-1000:]}")
        if not jars.exists():
            Path(work, "jars").rename(jars)


class Node:
    """One broker and controller, which a test may kill and start again."""

    def __init__(self, number, folder, jvm, listeners):
        self.number = number
        self.folder = folder
        self.protocols = {"PLAINTEXT": "PLAINTEXT", "CONTROLLER": "PLAINTEXT", **listeners}
        self.addresses = {name: f"127.0.0.1:{free_port()}" for name in self.protocols}
        self.process = None
        self._java = ["java", *jvm, "-Dlog4j2.level=WARN", "-cp", f"{kafka_jars()}/*"]

    def format(self, cluster_id, settings, options):
        listeners = {name: f"{name}://{address}" for name, address in self.addresses.items()}
        own = {
            "process.roles": "broker,controller",
            "node.id": self.number,
            "log.dirs": self.folder / "data",
            "listeners": ",".join(listeners.values()),
            "advertised.listeners": ",".join(listeners.values()),
            "listener.security.protocol.map": ",".join(map(":".join, self.protocols.items())),
            "controller.listener.names": "CONTROLLER",
            "inter.broker.listener.name": "PLAINTEXT",
        }
        self.folder.mkdir()
        lines = (f"{name}={value}\n" for name, value in (own | settings).items())
        (self.folder / "server.properties").write_text("".join(lines))
        tool = ["kafka.tools.StorageTool", "format", f"--cluster-id={cluster_id}", *options]
        assert self._run(*tool, "-c", "server.properties").wait() == 0, self.log()

    def start(self):
        self.process = self._run("kafka.Kafka", "server.properties")

    def stop(self):
        self.process.terminate()
        self.process.wait()

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def log(self):
        return (self.folder / "log").read_text()

    def _run(self, *arguments):
        with (self.folder / "log").open("a") as log:
            return subprocess.Popen(
                [*self._java, *arguments], cwd=self.folder, stdout=log, stderr=log
            )


@contextmanager
def java_nodes(count=1, *, jvm=LIGHT_JVM, settings=None, listeners=None, format_options=()):
    """Start a cluster. `listeners` maps further listeners' names to their security protocols."""
    cluster_id = base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
    with tempfile.TemporaryDirectory(prefix="streamscore-kafka-") as folder:
        nodes = [
            Node(number, Path(folder, str(number)), jvm, listeners or {})
            for number in range(1, count + 1)
        ]
        voters = ",".join(f"{node.number}@{node.addresses['CONTROLLER']}" for node in nodes)
        shared = quick_settings(count) | {"controller.quorum.voters": voters} | (settings or {})
        try:
            for node in nodes:
                node.format(cluster_id, shared, format_options)
            for node in nodes:
                node.start()
            yield nodes
        finally:
            for node in nodes:
                node.kill()

"""A connection through the chosen client, or the reason why there is none."""

from collections.abc import Callable

from streamscore.config.kafka import KafkaConfig
from streamscore.errors import UserError
from streamscore.kafka.causes import likely_cause, more_telling, wrong_setting
from streamscore.kafka.client import Cluster, UnavailableError

# A wrong password shows in the first attempt; a distant cluster may need the second.
_ATTEMPT_SECONDS = (1.5, 4.5)


def connect(kafka: KafkaConfig) -> Cluster:
    adapter, complaint = _adapter(kafka), ""
    for seconds in _ATTEMPT_SECONDS:
        try:
            return adapter(kafka, seconds)
        except UnavailableError as error:
            complaint = more_telling(complaint, str(error))
        if wrong_setting(complaint):
            break
    raise UserError(
        f"Can't connect to Kafka at {kafka.bootstrap_servers}: {likely_cause(complaint)}. "
        f"The client said: {complaint}"
    )


def _adapter(kafka: KafkaConfig) -> Callable[[KafkaConfig, float], Cluster]:
    if kafka.client == "librdkafka":
        from streamscore.kafka.librdkafka.cluster import LibrdkafkaCluster

        return LibrdkafkaCluster
    try:
        from streamscore.kafka.kafka_python.cluster import KafkaPythonCluster
    except ModuleNotFoundError:
        raise UserError(
            "`client: kafka-python` needs streamscore installed with its `kafka-python` extra."
        ) from None
    return KafkaPythonCluster

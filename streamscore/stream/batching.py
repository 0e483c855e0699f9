"""How large the scoring service's batches grow, unless the config says."""

from msgspec.structs import replace

from streamscore.config.kafka import KafkaConfig

_FEW_MODELS, _CACHED_RECORDS = 1_000, 25_000


def batched_for(kafka: KafkaConfig, models: int) -> KafkaConfig:
    """Smaller batches stay in the processor's cache. Many models need more rows for each fetch.

    >>> kafka = KafkaConfig(bootstrap_servers="localhost:9092")
    >>> batched_for(kafka, 5).properties, batched_for(kafka, 10_000).properties
    ({'max.poll.records': 25000}, {})
    """
    if models > _FEW_MODELS or kafka.client != "librdkafka" or kafka.delivery == "exactly-once":
        return kafka
    return replace(kafka, properties={"max.poll.records": _CACHED_RECORDS, **kafka.properties})

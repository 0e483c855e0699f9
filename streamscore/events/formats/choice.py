"""The format that a config asks for. Avro's and Protobuf's libraries load only if needed."""

from collections.abc import Callable
from pathlib import Path

from streamscore.config.kafka import KafkaConfig
from streamscore.errors import UserError
from streamscore.events.formats import wire
from streamscore.events.formats.binary import BinaryFormat, Codec
from streamscore.events.formats.format import Format, UnusableSchemaError, needing_extra
from streamscore.events.formats.json import JsonFormat


def open_format(kafka: KafkaConfig, keep_waiting: Callable[[], bool] | None) -> Format:
    if kafka.format == "json":
        return JsonFormat()
    schema, encoding = kafka.schema, kafka.format.capitalize()
    if bool(schema.registry) == bool(schema.file):
        raise UserError(f"{encoding} needs one of kafka.schema.registry and kafka.schema.file.")
    with needing_extra(kafka.format):
        if not schema.file:
            return BinaryFormat(encoding, _registered_codecs(kafka, keep_waiting), marked=True)
        try:
            codec = _local_codec(kafka, Path(schema.file))
        except (OSError, UnusableSchemaError) as error:
            raise UserError(f"kafka.schema.file: {schema.file}: {error}") from None
        return BinaryFormat(encoding, lambda _: codec, marked=schema.framed)


def _local_codec(kafka: KafkaConfig, path: Path) -> Codec:
    if kafka.format == "avro":
        from streamscore.events.formats.avro import AvroCodec

        return AvroCodec([path.read_bytes()])

    from streamscore.events.formats.protobuf import ProtobufCodec
    from streamscore.events.formats.protobuf_schemas import local_message

    return ProtobufCodec(local_message(path, kafka.schema.message))


def _registered_codecs(
    kafka: KafkaConfig, keep_waiting: Callable[[], bool] | None
) -> Callable[[bytes], Codec]:
    from streamscore.events.formats.registry import Registry

    registry = Registry(kafka.schema, keep_waiting)
    if kafka.format == "avro":
        from streamscore.events.formats.avro import AvroCodec

        return lambda mark: AvroCodec(
            [text for _, text in registry.schemas(wire.schema_id(mark), "AVRO")]
        )

    from streamscore.events.formats.protobuf import ProtobufCodec
    from streamscore.events.formats.protobuf_schemas import registered_message

    return lambda mark: ProtobufCodec(
        registered_message(
            registry.schemas(wire.schema_id(mark), "PROTOBUF"), wire.message_indexes(mark)
        )
    )

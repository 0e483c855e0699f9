"""Protobuf message types from a registry's descriptors, or from a local file."""

import re
import subprocess
import sys
from base64 import b64decode
from collections.abc import Iterable, Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from google.protobuf.descriptor_pb2 import FileDescriptorProto, FileDescriptorSet
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message import DecodeError

from streamscore.events.formats.format import UnusableSchemaError

_BUILT_IN = re.compile(r"((?:google/protobuf|google/type|confluent|confluent/type)/\w+)\.proto")
"""The imports that a registry knows by heart, and so doesn't list as references."""


def registered_message(texts: Sequence[tuple[str, str]], indexes: Sequence[int]) -> Any:
    """The message at `indexes` in the last of these named, base64-encoded files."""
    try:
        files = [FileDescriptorProto.FromString(b64decode(t, validate=True)) for _, t in texts]
    except (ValueError, DecodeError):
        raise UnusableSchemaError("the registry can't give it as `format=serialized`") from None
    for file, (name, _) in zip(files, texts, strict=True):
        file.name = name
    names, messages = [files[-1].package], files[-1].message_type
    for index in indexes:
        if index >= len(messages):
            raise UnusableSchemaError(f"it has no message at the indexes {list(indexes)}")
        names.append(messages[index].name)
        messages = messages[index].nested_type
    return _pool(files).FindMessageTypeByName(".".join(filter(None, names)))


def local_message(path: Path, name: str | None) -> Any:
    """A message of a .proto file or of a compiled descriptor set, by its full or short name."""
    try:
        compiled = _compiled(path) if path.suffix == ".proto" else path.read_bytes()
        files = FileDescriptorSet.FromString(compiled).file
        main = files[-1]
    except (DecodeError, IndexError):
        raise UnusableSchemaError("neither a .proto file nor a descriptor set") from None
    pool = _pool(files)
    choices = [message.name for message in main.message_type]
    if name is None and len(choices) == 1:
        name = choices[0]
    for candidate in (f"{main.package}.{name}", name) if name else ():
        with suppress(KeyError):
            return pool.FindMessageTypeByName(candidate)
    raise UnusableSchemaError(f"set kafka.schema.message to one of: {', '.join(choices)}")


def _compiled(source: Path) -> bytes:
    import_module("grpc_tools")  # fails here, where a missing extra is explained
    source = source.resolve(strict=True)
    with TemporaryDirectory() as folder:
        output = Path(folder, "descriptors")
        options = [f"-I{source.parent}", "--include_imports", f"-o{output}"]
        command = [sys.executable, "-m", "grpc_tools.protoc", *options, str(source)]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode:
            raise UnusableSchemaError(done.stderr.strip())
        return output.read_bytes()


def _pool(files: Iterable[FileDescriptorProto]) -> DescriptorPool:
    """A pool of its own, since two versions of a schema use the same names."""
    pool, added = DescriptorPool(), set()

    def add(file: FileDescriptorProto) -> None:
        for imported in file.dependency:
            if imported not in added:
                add(_built_in(imported))
        if file.name not in added:
            added.add(file.name)
            pool.Add(file)

    try:
        for file in files:
            add(file)
    except TypeError as error:
        raise UnusableSchemaError(f"not a valid Protobuf schema: {error}") from None
    return pool


def _built_in(name: str) -> FileDescriptorProto:
    if known := _BUILT_IN.fullmatch(name):
        module = known[1].replace("confluent", "confluent_kafka/schema_registry/confluent", 1)
        with suppress(ImportError):
            serialized = import_module(module.replace("/", ".") + "_pb2").DESCRIPTOR.serialized_pb
            file = FileDescriptorProto.FromString(serialized)
            file.name = name
            return file
    raise UnusableSchemaError(f"it imports {name}, which is not among its references")

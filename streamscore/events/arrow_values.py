"""An Arrow column as Python values, though Python's times are coarser and span fewer years."""

from typing import Any

import pyarrow as pa


def listed(column: pa.Array | pa.ChunkedArray) -> list[Any]:
    if (kind := _in_microseconds(column.type)) != column.type:
        column = column.cast(kind, safe=False)
    try:
        values: list[Any] = column.to_pylist(maps_as_pydicts="lossy")
    except OverflowError:
        values = list(map(_within_range, column))
    return values


def _within_range(value: pa.Scalar) -> Any:
    try:
        return value.as_py(maps_as_pydicts="lossy")
    except OverflowError:
        return "(out of range)"


def _in_microseconds(kind: pa.DataType) -> pa.DataType:
    def inner(field: pa.Field) -> pa.Field:
        return field.with_type(_in_microseconds(field.type))

    match kind:
        case pa.TimestampType(unit="ns"):
            return pa.timestamp("us", kind.tz)
        case pa.DurationType(unit="ns"):
            return pa.duration("us")
        case pa.Time64Type():
            return pa.time64("us")
        case pa.StructType():
            return pa.struct(map(inner, kind))
        case pa.MapType():
            return pa.map_(inner(kind.key_field), inner(kind.item_field), kind.keys_sorted)
        case pa.ListType():
            return pa.list_(inner(kind.value_field))
        case pa.LargeListType():
            return pa.large_list(inner(kind.value_field))
    return kind

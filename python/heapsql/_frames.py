"""Joins chunks of columns into a frame, with a dtype for each that loses no value."""
import struct
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

try:
    import numpy
    import pandas
except ImportError as error:
    raise ImportError("frames need pandas: pip install pandas") from error

if TYPE_CHECKING:
    from ._native import Chunk, Value

NULL, INTEGER, REAL, TEXT = range(4)  # As in heapsql_type.
LARGEST_EXACT_INTEGER = 2**53  # In a double.


def null_chunk() -> "Chunk":
    """One row."""
    return bytes([NULL]), bytes(8)


def _objects(chunk: "Chunk") -> Any:
    types, values = numpy.frombuffer(chunk[0], numpy.uint8), chunk[1]
    objects = numpy.empty(len(types), object)
    if isinstance(values, bytes):
        for kind, dtype in ((INTEGER, "int64"), (REAL, "float64")):
            objects[types == kind] = numpy.frombuffer(values, dtype)[types == kind]
    else:
        objects[:] = values
    return objects


def _numbers(chunks: Sequence["Chunk"]) -> Any:
    """None unless the column fits a numeric dtype."""
    packed = [values for _, values in chunks if isinstance(values, bytes)]
    if len(packed) < len(chunks):
        return None
    types = numpy.frombuffer(b"".join(types for types, _ in chunks), numpy.uint8)
    cells = numpy.frombuffer(bytearray().join(packed), numpy.int64)
    is_null, is_integer = types == NULL, types == INTEGER
    if is_null.all():
        return None
    if not (types == REAL).any():
        return pandas.arrays.IntegerArray(cells, is_null) if is_null.any() else cells
    integers = cells[is_integer]
    if ((integers > LARGEST_EXACT_INTEGER) | (integers < -LARGEST_EXACT_INTEGER)).any():
        return None
    reals = cells.view(numpy.float64)
    reals[is_integer] = integers
    reals[is_null] = numpy.nan
    return reals


def _column(chunks: Sequence["Chunk"]) -> Any:
    numbers = _numbers(chunks)
    if numbers is not None:
        return numbers
    return numpy.concatenate([numpy.empty(0, object), *map(_objects, chunks)])


def build_frame(columns: Sequence[str], batches: Sequence[Sequence["Chunk"]]) -> pandas.DataFrame:
    # Columns are numbered at first because names may repeat.
    frame = pandas.DataFrame({i: _column([batch[i] for batch in batches]) for i in range(len(columns))},
                             copy=False)
    frame.columns = list(columns)
    return frame


def _chunk_of(values: tuple["Value", ...]) -> "Chunk":
    kinds = {type(None): NULL, int: INTEGER, float: REAL}
    types = bytes(kinds.get(type(value), TEXT) for value in values)
    if TEXT in types:
        return types, values
    layout = "".join("d" if kind == REAL else "q" for kind in types)
    return types, struct.pack(layout, *(0 if value is None else value for value in values))


def frame_of_rows(columns: Sequence[str], rows: Sequence[Sequence["Value"]]) -> pandas.DataFrame:
    return build_frame(columns, [[_chunk_of(values) for values in zip(*rows)]] if rows else [])

"""The rows of a query."""
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import chain
from operator import itemgetter
from threading import RLock
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from ._errors import MisuseError
from ._native import Cursor

if TYPE_CHECKING:
    import pandas

    from ._native import Chunk

# Rows are fetched in batches that double in size, so that the first comes at once and the rest come cheaply.
CELLS_IN_A_ROW_BATCH = 1 << 12
CELLS_IN_A_COLUMN_BATCH = 1 << 18

Item = TypeVar("Item")


class Row(tuple[Any, ...]):
    """A tuple whose values are also attributes, named as their columns."""

    __slots__ = ()
    _fields: ClassVar[tuple[str, ...]] = ()

    def _asdict(self) -> dict[str, Any]:
        return {name: self[self._fields.index(name)] for name in self._fields}

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"there is no column {name!r} among {', '.join(self._fields)}")

    def __repr__(self) -> str:
        return f"Row({', '.join(f'{name}={value!r}' for name, value in zip(self._fields, self))})"

    def __reduce__(self) -> tuple[Any, ...]:
        return _new_row, (self._fields, tuple(self))


@lru_cache
def row_class(columns: tuple[str, ...]) -> type[Row]:
    """Of two columns with one name, the first is the attribute."""
    getters = {name: property(itemgetter(columns.index(name))) for name in columns
               if not name.startswith("__") and name not in vars(Row)}
    return type("Row", (Row,), dict(getters, __slots__=(), _fields=columns))


def _new_row(columns: tuple[str, ...], values: tuple[Any, ...]) -> Row:
    return row_class(columns)(values)


def _batches(fetch: Callable[[int], Sequence[Item]], lock: RLock, size: int,
             largest: int) -> Iterator[Sequence[Item]]:
    while True:
        with lock:
            batch = fetch(size)
        if not batch:
            return
        yield batch
        size = min(2 * size, largest)


class Result(Iterator[Row]):
    """Yields each row once, as the query computes it. `Trace.query` makes one."""

    columns: tuple[str, ...]

    def __init__(self, cursor: Cursor, lock: RLock) -> None:
        self.columns = tuple(cursor.columns())
        self._cursor = cursor
        self._lock = lock
        self._rows: Iterator[Row] | None = None

    def _fetch(self, fetch: Callable[[int], Sequence[Item]], first_size: int,
               cells: int) -> Iterator[Sequence[Item]]:
        return _batches(fetch, self._lock, first_size, cells // (len(self.columns) + 1) + 1)

    def __iter__(self) -> Iterator[Row]:
        # No Python code runs for each row. Nothing refers to `self`, so dropping a result closes it.
        if self._rows is None:
            batches = self._fetch(self._cursor.fetch_rows, 1, CELLS_IN_A_ROW_BATCH)
            new_row = row_class(self.columns)
            self._rows = chain.from_iterable(map(new_row, batch) for batch in batches)
        return self._rows

    def __next__(self) -> Row:
        return next(iter(self))

    def _chunks(self) -> list[Sequence["Chunk"]]:
        """For each batch of rows, a chunk for each column."""
        if self._rows is not None:
            raise MisuseError("rows of this result have already been read; run the query again")
        self._rows = iter(())
        return list(self._fetch(self._cursor.fetch_columns, 256, CELLS_IN_A_COLUMN_BATCH))

    def to_pandas(self) -> "pandas.DataFrame":
        """All rows as a frame, in place of iterating."""
        from ._frames import build_frame
        return build_frame(self.columns, self._chunks())

    def close(self) -> None:
        """Ends the query without computing the other rows."""
        with self._lock:
            self._cursor.close()

    def __enter__(self) -> "Result":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

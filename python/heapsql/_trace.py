"""A loaded trace."""
import threading
import warnings
from collections.abc import Mapping
from contextlib import ExitStack
from typing import Literal, TypeAlias

from ._errors import DamageWarning
from ._loading import Source, load_source
from ._native import Handle
from ._parameters import Binder, Parameters
from ._result import Result

JvmReferences: TypeAlias = Literal["compressed", "wide"] | None

JVM_REFERENCES = (None, "compressed", "wide")  # In the order of heapsql_jvm_references.
DAMAGE_SQL = """
    SELECT name || ifnull('[' || idx || ']', '') || ': ' || value FROM trace_damage ORDER BY name, idx"""


class Trace:
    """The tables of one trace. `load` makes one; use it in a `with` block, or call `close`.

    Threads may share it, and then take turns.
    """

    damage: tuple[str, ...]
    """The errors and losses that the `stats` table counts, as "name: count". Empty for a sound trace."""

    def __init__(self, handle: Handle) -> None:
        self._handle = handle
        self._lock = threading.RLock()
        self.damage = tuple(text for text, in self.query(DAMAGE_SQL))

    def query(self, sql: str, parameters: Parameters = ()) -> Result:
        """Runs a script, and returns the rows of its last statement.

        `parameters` is a sequence for `?`, or a mapping for `:name`.
        """
        binder = Binder(parameters)
        with self._lock, ExitStack() as on_failure:
            cursor = self._handle.query(sql)
            on_failure.callback(cursor.close)
            binder.bind(cursor)
            while not cursor.is_last():
                cursor.next_statement()
                binder.bind(cursor)
            cursor.start()
            on_failure.pop_all()
            result = Result(cursor, self._lock)
        return result

    def add_sql_package(self, name: str, modules: Mapping[str, str], *, replace: bool = False) -> None:
        """Makes `modules[key]` the SQL that `INCLUDE PERFETTO MODULE name.key` runs."""
        with self._lock:
            self._handle.add_sql_package(name, tuple(modules.items()), replace)

    def cancel(self) -> None:
        """From any thread, makes the queries under way raise CancelledError. The trace stays usable."""
        self._handle.cancel()

    def close(self) -> None:
        """Frees the tables, and closes the results that are still open."""
        with self._lock:
            self._handle.close()

    def __enter__(self) -> "Trace":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class Loader:
    """The options of `load`, checked."""

    def __init__(self, memory_limit: int | None, jvm_references: JvmReferences, forbid_files: bool) -> None:
        if memory_limit is not None and not (isinstance(memory_limit, int) and 0 < memory_limit < 2**63):
            raise ValueError(f"memory_limit is a positive int of bytes or None, not {memory_limit!r}")
        if jvm_references not in JVM_REFERENCES:
            raise ValueError(f"jvm_references is 'compressed', 'wide' or None, not {jvm_references!r}")
        self._options = memory_limit or 0, JVM_REFERENCES.index(jvm_references), forbid_files

    def load(self, source: Source) -> Trace:
        return Trace(load_source(Handle(*self._options), source))


def describe_damage(trace: Trace) -> str:
    return f"the trace has errors or lost data ({', '.join(trace.damage)})"


def load(source: Source, *, memory_limit: int | None = None, jvm_references: JvmReferences = None,
         forbid_files: bool = False) -> Trace:
    """Loads a trace from a path, its bytes or a binary file. If it is damaged, warns with DamageWarning.

    `memory_limit` is in bytes. `jvm_references` says how wide they were in the JVM that wrote an HPROF dump.
    With `forbid_files`, no SQL can read or write a file.
    """
    trace = Loader(memory_limit, jvm_references, forbid_files).load(source)
    if trace.damage:
        warnings.warn(describe_damage(trace), DamageWarning, stacklevel=2)
    return trace

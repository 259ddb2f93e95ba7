"""A loaded trace."""
import os
import threading
import warnings
import weakref
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from typing import TYPE_CHECKING, Literal, TypeAlias

from . import _native
from ._errors import DamageWarning, SymbolWarning
from ._loading import Paths, Source, load_source
from ._names import Mappings, NameSources
from ._native import Handle
from ._options import Dump, Grouping, Limit, Order, Patterns, Texts, file_options, options_of
from ._parameters import Binder, Parameters
from ._report import Report, Verdict
from ._result import Result

if TYPE_CHECKING:
    from ._native import Option

JvmReferences: TypeAlias = Literal["compressed", "wide"] | None

MOST_THREADS = 65535
JVM_REFERENCES = (None, "compressed", "wide")  # In the order of heapsql_jvm_references.
DAMAGE_SQL = """
    SELECT name || ifnull('[' || idx || ']', '') || ': ' || value FROM trace_damage ORDER BY name, idx"""
UNUSED_MAPPINGS_SQL = "SELECT message FROM trace_warning WHERE stat_name = 'deobfuscation_mapping_unused'"


class Trace:
    """The tables of one trace. `load` makes one; use it in a `with` block, or call `close`.

    Threads may share it, and then take turns, unless each has a `session`.

    The keywords of `report`, `top`, `why`, `show`, `diff` and `check` are the flags of the commands.
    """

    damage: tuple[str, ...]
    """The errors and losses that the `stats` table counts, as "name: count". Empty for a sound trace."""

    def __init__(self, handle: Handle, path: str | None) -> None:
        self._handle = handle
        self._path = path
        self._is_closed = False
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

    def report(self, *, process: str | int | None = None, heap: str | None = None, dump: Dump = None,
               skip: Patterns = (), keep_allocators: bool = False, limit: Limit = None,
               show_values: bool = False, page: bool = False) -> Report:
        """Where the memory is, and the leak suspects.

        With `page`, as with --html, tables are longer and the flame graph is worked out at once.
        """
        options = options_of(skip, process=process, heap=heap, dump=dump, keep_allocators=keep_allocators,
                             limit=limit, show_values=show_values)
        return self._drawn_report("report", options, None, page)

    def top(self, *, by: Grouping = None, total: bool = False, process: str | int | None = None,
            heap: str | None = None, dump: Dump = None, skip: Patterns = (), keep_allocators: bool = False,
            limit: Limit = None, sort: Order = None, calls: str | None = None) -> Report:
        """One heap's bytes, added up one way; or the callers and callees of the function `calls`."""
        options = options_of(skip, process=process, heap=heap, dump=dump, keep_allocators=keep_allocators,
                             limit=limit, by=by, total=total, sort=sort, calls=calls)
        return Report("top", self._name, self._make("top", options))

    def why(self, target: str | int, *, process: str | int | None = None, heap: str | None = None,
            dump: Dump = None, skip: Patterns = (), keep_allocators: bool = False,
            limit: Limit = None, without: Patterns = ()) -> Report:
        """What keeps a class or an object alive, or which stacks go through a function or library.

        `without` names fields or classes, and asks what would be freed if they were cleared.
        """
        options = options_of(skip, without, process=process, heap=heap, dump=dump,
                             keep_allocators=keep_allocators, limit=limit, target=target)
        return Report("why", self._name, self._make("why", options))

    def show(self, target: str | int, *, process: str | int | None = None, dump: Dump = None,
             limit: Limit = None, offset: int | None = None) -> Report:
        """An object's fields, entries and holders. `target` is an id, "0x..." or a static field."""
        options = options_of((), process=process, dump=dump, limit=limit, offset=offset, target=target)
        return Report("show", self._name, self._make("show", options))

    def dominators(self, target: str | int | None = None, *, depth: int | None = None,
                   process: str | int | None = None, dump: Dump = None, limit: Limit = None) -> Report:
        """An object's children in the dominator tree, or the top of the heap's, grouped by class."""
        options = options_of((), target=target, depth=depth, process=process, dump=dump, limit=limit)
        return Report("dominators", self._name, self._make("dominators", options))

    def threads(self, *, thread: str | int | None = None, dump: Dump = None, limit: Limit = None) -> Report:
        """What each thread of an HPROF dump holds, with its stack and its thread locals."""
        options = options_of((), thread=thread, dump=dump, limit=limit)
        return Report("threads", self._name, self._make("threads", options))

    def search(self, target: str, *, dump: Dump = None, limit: Limit = None) -> Report:
        """The strings of an HPROF dump in which a regular expression occurs, and what holds them."""
        options = options_of((), target=target, dump=dump, limit=limit)
        return Report("search", self._name, self._make("search", options))

    def diff(self, before: "Trace | None" = None, *, by: Grouping = None, baseline_dump: Dump = None,
             process: str | int | None = None, heap: str | None = None, dump: Dump = None,
             skip: Patterns = (), keep_allocators: bool = False, limit: Limit = None,
             page: bool = False) -> Report:
        """What grew since `before`, or else since the first dump. `page` is as for `report`."""
        options = options_of(skip, process=process, heap=heap, dump=dump, keep_allocators=keep_allocators,
                             limit=limit, by=by, baseline_dump=baseline_dump)
        return self._drawn_report("diff", options, before, page)

    def check(self, *, max_size: int | str | None = None, max_growth: int | str | None = None,
              baseline: "Trace | None" = None, baseline_dump: Dump = None, assertions: Texts = None,
              suppressions: Texts = None, process: str | int | None = None, heap: str | None = None,
              dump: Dump = None, skip: Patterns = (), keep_allocators: bool = False,
              limit: Limit = None) -> Verdict:
        """Holds the trace to a budget. A check that fails raises nothing: see `Verdict.passed`.

        Sizes are bytes, or text such as "10MB"; `max_growth` may also be "5%". `assertions` and
        `suppressions` are each a path, a list of paths, or a mapping from names to the texts themselves.
        """
        options = options_of(skip, process=process, heap=heap, dump=dump, keep_allocators=keep_allocators,
                             limit=limit, max_size=max_size, max_growth=max_growth,
                             baseline_dump=baseline_dump)
        options += [*file_options("assert", assertions), *file_options("suppressions", suppressions)]
        return Verdict("check", self._name, self._make("check", options, baseline))

    @property
    def _name(self) -> str:
        return self._path or "trace"

    def _make(self, command: str, options: Sequence["Option"],
              before: "Trace | None" = None) -> _native.Report:
        if before is None:
            with self._lock:
                return _native.Report(self._handle, command, tuple(options))
        if not isinstance(before, Trace):
            raise TypeError(f"the earlier trace is what heapsql.load gives, not {type(before).__name__}")
        if before._path:
            options = [*options, ("baseline", os.fsencode(before._path))]
        # Through a session, no thread holds two locks, so two that compare in opposite ways cannot deadlock.
        with closing(before._open_session()) as earlier, self._lock:
            return _native.Report(self._handle, command, tuple(options), earlier)

    def _drawn_report(self, command: str, options: Sequence["Option"], before: "Trace | None",
                      page: bool) -> Report:
        page_options = [*options, ("page", b"1")]
        if page:
            return Report(command, self._name, self._make(command, page_options, before))
        made = self._make(command, options, before)
        # A list of reports must not keep every trace in memory.
        references = [weakref.ref(trace) for trace in (self, before) if trace]

        def make_page() -> _native.Report | None:
            traces = [trace for reference in references if (trace := reference()) and not trace._is_closed]
            if len(traces) < len(references):
                return None
            return traces[0]._make(command, page_options, *traces[1:])

        return Report(command, self._name, made, make_page)

    def _open_session(self) -> Handle:
        with self._lock:
            return self._handle.open_session()

    def session(self) -> "Trace":
        """Another Trace on the same data, which is not copied, so that another thread need not take turns.

        It starts with this one's packages. What its scripts make is its own, as are `cancel` and `close`.
        """
        return Trace(self._open_session(), self._path)

    def add_sql_package(self, name: str, modules: Mapping[str, str], *, replace: bool = False) -> None:
        """Makes `modules[key]` the SQL that `INCLUDE PERFETTO MODULE name.key` runs."""
        with self._lock:
            self._handle.add_sql_package(name, tuple(modules.items()), replace)

    def cancel(self) -> None:
        """From any thread, makes the work under way raise CancelledError. The trace stays usable."""
        self._handle.cancel()

    def close(self) -> None:
        """Frees the tables, and closes the results that are still open."""
        with self._lock:
            self._handle.close()
            self._is_closed = True

    def __enter__(self) -> "Trace":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class Loader:
    """The options of `load`, checked."""

    def __init__(self, memory_limit: int | None, jvm_references: JvmReferences, forbid_files: bool,
                 symbols: Paths, mappings: Mappings, cache: bool, threads: int | None) -> None:
        if memory_limit is not None and not (isinstance(memory_limit, int) and 0 < memory_limit < 2**63):
            raise ValueError(f"memory_limit is a positive int of bytes or None, not {memory_limit!r}")
        if threads is not None and not (isinstance(threads, int) and threads > 0):
            raise ValueError(f"threads is a positive int or None, not {threads!r}")
        if jvm_references not in JVM_REFERENCES:
            raise ValueError(f"jvm_references is 'compressed', 'wide' or None, not {jvm_references!r}")
        if not isinstance(cache, bool):
            raise ValueError(f"cache is True or False, not {cache!r}; HEAPSQL_CACHE names its folder")
        self._options = (memory_limit or 0, JVM_REFERENCES.index(jvm_references), forbid_files,
                         "" if cache else None, min(threads or 0, MOST_THREADS))
        self._names = NameSources(symbols, mappings)

    def load(self, source: Source) -> tuple[Trace, list[Warning]]:
        names = self._names.open()  # A wrong path shows before a long load.
        with ExitStack() as on_failure:
            handle = on_failure.enter_context(closing(Handle(*self._options)))
            load_source(handle, source)
            doubts = names.apply(handle) if names else []
            trace = Trace(handle, os.fspath(source) if isinstance(source, (str, os.PathLike)) else None)
            if names:
                doubts += [message for message, in trace.query(UNUSED_MAPPINGS_SQL)]
            on_failure.pop_all()
        damage = f"the trace has errors or lost data ({', '.join(trace.damage)})"
        return trace, [*([DamageWarning(damage)] if trace.damage else []), *map(SymbolWarning, doubts)]


def load(source: Source, *, symbols: Paths = None, mappings: Mappings = None, memory_limit: int | None = None,
         jvm_references: JvmReferences = None, forbid_files: bool = False, cache: bool = True,
         threads: int | None = None) -> Trace:
    """Loads a trace from a path, its bytes or a binary file. If it is damaged, warns with DamageWarning.

    The files of a folder, or of a list of paths, are one trace, in which those of one process are a series.

    `symbols` is a folder of binaries, one binary, or a list of those. `mappings` is the path of an R8 or
    ProGuard mapping, a list of those, or a mapping from packages to either. What is wrong with them is told
    with SymbolWarning.

    `memory_limit` is in bytes. `jvm_references` says how wide they were in the JVM that wrote an HPROF dump.
    With `forbid_files`, no SQL can read or write a file. With `cache`, a large file's index is saved, so that
    it opens at once the next time. `threads` is the most that work at once, by default one for each core.
    """
    loader = Loader(memory_limit, jvm_references, forbid_files, symbols, mappings, cache, threads)
    trace, problems = loader.load(source)
    for problem in problems:
        warnings.warn(problem, stacklevel=2)
    return trace

"""Runs one query over many traces, on a Dask cluster."""
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

try:
    import distributed
    import pandas
except ImportError as error:
    raise ImportError("heapsql.fleet needs Dask and pandas: pip install distributed pandas") from error

from ._errors import Error
from ._frames import build_frame, null_chunk
from ._loading import Path, Paths
from ._names import Mappings
from ._parameters import Binder, Parameters
from ._trace import JvmReferences, Loader

if TYPE_CHECKING:
    from ._native import Chunk

__all__ = ["query"]


@dataclass
class _Answer:
    """What one trace gave. It has both rows and problems if those are only warnings."""

    problems: Sequence[BaseException]
    columns: tuple[str, ...] = ()
    batches: Sequence[Sequence["Chunk"]] = ()


@dataclass(frozen=True, eq=False)
class _Job:
    loader: Loader
    packages: Mapping[str, Mapping[str, str]]
    sql: str
    parameters: Parameters

    def __call__(self, path: str) -> _Answer:
        try:
            trace, warnings = self.loader.load(path)
            with trace:
                for name, modules in self.packages.items():
                    trace.add_sql_package(name, modules)
                result = trace.query(self.sql, self.parameters)
                return _Answer(warnings, result.columns, result._chunks())
        except (Error, OSError, MemoryError) as error:
            return _Answer([error.with_traceback(None)])


def _map(client: Any, job: _Job, paths: Sequence[str]) -> list[_Answer]:
    futures = client.map(job, paths, pure=False)  # A file may change from one call to the next.
    distributed.wait(futures)  # type: ignore[no-untyped-call]
    killed = {future.key: _Answer([future.exception()]) for future in futures
              if future.status == "error" and isinstance(future.exception(), distributed.KilledWorker)}
    answers = iter(client.gather([future for future in futures if future.key not in killed]))
    return [killed.get(future.key) or next(answers) for future in futures]


def _join(paths: Sequence[str], answers: Sequence[_Answer]) -> pandas.DataFrame:
    columns = next((answer.columns for answer in answers if answer.columns), ())
    batches: list[Sequence["Chunk"]] = []
    labels: list[tuple[str, str | None, str | None]] = []
    heights = []
    for path, answer in zip(paths, answers):
        batches += answer.batches
        labels.append((path, None, None))
        heights.append(sum(len(batch[0][0]) for batch in answer.batches))
        for problem in answer.problems:
            batches.append([null_chunk()] * len(columns))
            labels.append((path, type(problem).__name__, str(problem)))
            heights.append(1)
    notes = pandas.DataFrame(labels, columns=["trace", "trace_problem", "trace_message"], dtype=object)
    notes = notes.take(notes.index.repeat(heights)).reset_index(drop=True)
    return pandas.concat([notes.iloc[:, :1], build_frame(columns, batches), notes.iloc[:, 1:]], axis=1)


def query(client: distributed.Client, traces: Iterable[Path], sql: str, parameters: Parameters = (), *,
          packages: Mapping[str, Mapping[str, str]] | None = None, symbols: Paths = None,
          mappings: Mappings = None, memory_limit: int | None = None, jvm_references: JvmReferences = None,
          forbid_files: bool = False, cache: bool = True, threads: int | None = None) -> pandas.DataFrame:
    """Runs the script on each trace, and returns all rows in the order of `traces`, which the workers open.

    The columns are `trace`, those of the last statement, `trace_problem` and `trace_message`. The last two
    are set only in extra rows: one for a trace that failed, and one for each warning of `load`. `packages`
    holds the arguments of `Trace.add_sql_package`; the other options are those of `load`.
    """
    if isinstance(traces, (str, bytes)):
        raise TypeError("traces is a list of paths, not one path")
    Binder(parameters)  # A mistake shows here, rather than once for each trace.
    loader = Loader(memory_limit, jvm_references, forbid_files, symbols, mappings, cache, threads)
    job = _Job(loader, packages or {}, sql, parameters)
    paths = [os.fspath(trace) for trace in traces]
    return _join(paths, _map(client, job, paths))

"""Query heap dumps and heap profiles in SQL, in process.

    with heapsql.load("app.pftrace") as trace:
        for row in trace.query("SELECT name FROM heap_graph_class WHERE name GLOB ?", ["java.*"]):
            print(row.name)
        print(trace.report())
"""
from ._errors import (CancelledError, DamageWarning, Error, FormatError, InputError, LimitError, MisuseError,
                      NotFoundError, OutOfMemoryError, SQLError, SymbolWarning)
from ._native import version as __version__
from ._report import Report, Section, Verdict
from ._result import Result, Row
from ._trace import Trace, load

__all__ = ["CancelledError", "DamageWarning", "Error", "FormatError", "InputError", "LimitError",
           "MisuseError", "NotFoundError", "OutOfMemoryError", "Report", "Result", "Row", "SQLError",
           "Section", "SymbolWarning", "Trace", "Verdict", "__version__", "load"]

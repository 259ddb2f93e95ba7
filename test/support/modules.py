"""Reads what the SQL modules define from their text."""
import re
from typing import NamedTuple

from . import PROJECT

STDLIB = PROJECT / "src/sql/stdlib"
CREATE = re.compile(r"^CREATE (?:OR REPLACE )?(?:PERFETTO )?(VIEW|TABLE|FUNCTION|MACRO) (\w+)(?:\((.*?)\))?",
                    re.M | re.S | re.I)


class Definition(NamedTuple):
    module: str
    kind: str  # view, table, function or macro
    name: str
    parameter_types: tuple


def module_texts(stdlib=STDLIB):
    return {".".join(path.relative_to(stdlib).with_suffix("").parts): path.read_text("utf-8")
            for path in sorted(stdlib.rglob("*.sql"))}


def definitions(stdlib=STDLIB):
    """Leaves out the helpers that only other definitions use."""
    for module, text in module_texts(stdlib).items():
        for kind, name, parameters in CREATE.findall(re.sub(r"--.*", "", text)):
            if not name.startswith("__heapsql_"):
                yield Definition(module, kind.lower(), name, tuple(re.findall(r"\w+\s+(\w+)", parameters)))

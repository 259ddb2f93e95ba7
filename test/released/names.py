"""Lists the public names of a build, as lines that start with their kind.

make-fixtures wrote those of the released build to names.txt, and the tests ask today's build in the same way.
"""
import json
import os
import subprocess
import sys

from support import PATIENCE, ndjson_rows
from support.modules import definitions, module_texts

REPORTS = [
    *(f"report {trace}" for trace in ("server.pftrace", "after.hprof", "gallery", "nameless", "no_frees",
                                      "pooled", "no_heap", "collapsed")),
    *(f"{command} --by {by}" for command in ("top server.pftrace", "diff server.pftrace")
      for by in ("function", "class", "library", "package", "stack", "tag")),
    *(f"{command} --by {by}" for command in ("top after.hprof", "diff before.hprof after.hprof")
      for by in ("class", "package", "stack")),
    "why after.hprof Receipt", "why server.pftrace open_session",
    "check server.pftrace --max-size 1k --max-growth 1k --assert rule.sql",
    "check after.hprof --baseline before.hprof --max-size 1k --max-growth 1%",
    "check server.pftrace --max-size 1G --suppressions suppressions.txt",
    "check no_heap",
    "metrics gallery --output json --run java_heap_stats,java_heap_histogram,java_heap_class_stats,"
    "unsymbolized_frames",
]
# The docs list the values of these keys too.
ENUMERATED = {"kind", "status", "check"}
PYTHON_NAMES = """
import heapsql, heapsql.fleet, inspect

def show(name, value):
    print(name)
    if inspect.isfunction(value):
        parameters = [one for one in inspect.signature(value).parameters.values() if one.name != "self"]
        for place, parameter in enumerate(parameters):
            print(f"{name}({parameter.name})")
            if parameter.kind != parameter.KEYWORD_ONLY:
                print(f"{name}({parameter.name}) at {place}")

show("heapsql.fleet.query", heapsql.fleet.query)
for name in heapsql.__all__:
    show(f"heapsql.{name}", value := getattr(heapsql, name))
    if inspect.isclass(value) and issubclass(value, BaseException):
        for base in value.__mro__[1:-2]:
            print(f"heapsql.{name} is {base.__name__}")

with heapsql.load("collapsed") as trace, trace.query("SELECT 1") as result:
    for value in trace, result:
        for name in dir(value):
            if name in ("__enter__", "__iter__", "__next__") or not name.startswith("_"):
                show(f"heapsql.{type(value).__name__}.{name}", getattr(type(value), name, None))
    print("heapsql.Row." + next(result)._asdict.__name__)
"""


def key_paths(value, path):
    if isinstance(value, list):
        for element in value:
            yield from key_paths(element, path + "[]")
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield f"{path}.{key}"
            if key in ENUMERATED and inner:
                yield f"{path}.{key}={inner}"
            yield from key_paths(inner, f"{path}.{key}")


class Build:
    """`folder` holds what write_inputs writes."""

    def __init__(self, project, program, folder):
        self.stdlib, self.program, self.folder = project / "src/sql/stdlib", program, folder

    def run(self, *command, codes=(0,), **options):
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, timeout=PATIENCE,
                              **options)
        if done.returncode not in codes:
            raise AssertionError(f"{command} gave exit code {done.returncode}:\n{done.stderr}")
        return done.stdout

    def lines_of(self, sql):
        output = self.run(self.program, "gallery", "--format", "ndjson", "-Q", sql)
        return [line for line, in ndjson_rows(output)]

    def tables(self):
        return self.lines_of("""
            SELECT 'table ' || name FROM heapsql_table;
            SELECT format('table %s.%s %s', table_name, name, type) FROM heapsql_column;
            SELECT format('table %s(%s) at %d', table_name, name,
                          row_number() OVER (PARTITION BY table_name ORDER BY position))
            FROM heapsql_column WHERE is_argument""")

    def stats(self):
        return self.lines_of("SELECT 'stat ' || name FROM stats")

    def functions(self):
        return self.lines_of("SELECT format('function %s/%d', name, narg) FROM pragma_function_list")

    def modules(self):
        yield from (f"module {module}" for module in module_texts(self.stdlib))
        for module, kind, name, types in definitions(self.stdlib):
            if kind in ("view", "table"):
                yield from self.lines_of(f"""INCLUDE PERFETTO MODULE {module};
                    SELECT 'module {module} {name}.' || name FROM pragma_table_info('{name}')""")
            else:
                yield f"module {module} {name}{'!' * (kind == 'macro')}({', '.join(types)})"

    def json_keys(self):
        for line in REPORTS:
            command, *arguments = line.split()
            label = command + "".join(line.partition(" --by ")[1:])
            flags = [] if command == "metrics" else ["--format", "json"]
            document = json.loads(self.run(self.program, command, *arguments, *flags, codes=(0, 2, 3)))
            for heap in document.pop("heaps", []):
                yield from key_paths(heap, f"json {label} .heaps[{heap['kind']}]")
            yield from key_paths(document, f"json {label} ")

    def exports(self):
        listing = self.run("nm", "--dynamic", "--defined-only", self.program.with_name("libheapsql.so.0"))
        return ["export " + word.replace("@@", "@") for word in listing.split() if "@" in word]

    def python(self):
        variables = {**os.environ, "PYTHONPATH": str(self.program.with_name("python"))}
        return ["python " + line
                for line in self.run(sys.executable, "-c", PYTHON_NAMES, env=variables).splitlines()]

"""What the recorder's tests share: the programs to record, and ways to run and query a recording."""
import atexit
import functools
import subprocess
import time
from pathlib import Path

from . import HEAPSQL, PATIENCE, PROJECT, ScratchTest, ndjson_rows, scratch_folder

SOURCES = PROJECT / "test/record/programs"
BUILT = scratch_folder(atexit.register)

# Each allocation row with each function in its stack. `height` is 0 for the one that allocated.
HELD = """
WITH RECURSIVE up(leaf, id, height) AS (
  SELECT DISTINCT callsite_id, callsite_id, 0 FROM heap_profile_allocation
  UNION ALL SELECT leaf, parent_id, height + 1 FROM up JOIN stack_profile_callsite USING (id)),
held AS (
  SELECT a.*, height, coalesce(s.name, f.name) AS function, m.name AS mapping
  FROM up JOIN stack_profile_callsite AS c USING (id) JOIN stack_profile_frame AS f ON f.id = c.frame_id
    JOIN stack_profile_mapping AS m ON m.id = f.mapping
    LEFT JOIN stack_profile_symbol AS s USING (symbol_set_id)
    JOIN heap_profile_allocation AS a ON a.callsite_id = leaf)
"""


@functools.cache
def built(source, *flags, name=None):
    """Compiles without frame pointers. Any sanitizers that heapsql was built with stay out of it."""
    path = BUILT / (name or Path(source).stem)
    compiler = ["c++", "-O0"] if str(source).endswith(".cc") else ["cc", "-O1", "-fno-inline", "-fno-builtin"]
    subprocess.run([*compiler, "-g", "-fomit-frame-pointer", "-D_GNU_SOURCE", "-pthread", "-w", "-I",
                    PROJECT / "include", SOURCES / source, "-o", path, *flags], check=True)
    return str(path)


def scene(name, source="allocations.c"):
    return [built(source), name]


def static_program():
    return [built("mistakes.c", "-static", name="static"), "overrun_never_freed"]


class RecordTest(ScratchTest):
    """Runs in a scratch folder, and records to `trace` there."""

    def setUp(self):
        super().setUp()
        self.temporary = self.folder / "tmp"
        self.temporary.mkdir()
        self.env["TMPDIR"] = str(self.temporary)

    def run_command(self, *command, **options):
        return subprocess.run(command, capture_output=True, text=True, cwd=self.folder, env=self.env,
                              timeout=PATIENCE, **{"input": "", **options})

    def try_record(self, *arguments, **options):
        done = self.run_command(HEAPSQL, "record", "-o", "trace", *arguments, **options)
        self.assertEqual(list(self.temporary.iterdir()), [])
        return done

    def record(self, *arguments, **options):
        done = self.try_record(*arguments, **options)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return done.stdout

    def record_exactly(self, *arguments):
        return self.record("--interval", "1", *arguments)

    def start(self, *arguments, **options):
        process = subprocess.Popen([HEAPSQL, "record", "-o", "trace", *arguments], stdin=subprocess.PIPE,
                                   stdout=subprocess.PIPE, bufsize=0, cwd=self.folder, env=self.env,
                                   **options)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.terminate)
        return process

    def query(self, sql, *flags):
        done = self.run_command(HEAPSQL, "query", *flags, "--format", "ndjson", "trace", sql)
        return done, ndjson_rows(done.stdout)

    def rows(self, sql):
        done, rows = self.query(sql, "--strict")
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return rows

    def await_rows(self, sql, expected):
        """For a trace that is still being written."""
        deadline = time.monotonic() + PATIENCE
        while self.query(sql)[1] != expected:
            self.assertLess(time.monotonic(), deadline, self.query(sql))
            time.sleep(0.02)

    def held(self, function, heap="libc.malloc"):
        """The unreleased bytes and blocks that have `function` in their stacks."""
        return self.rows(f"{HELD} SELECT ifnull(sum(size), 0), ifnull(sum(count), 0) FROM held "
                         f"WHERE function = '{function}' AND heap_name = '{heap}'")[0]

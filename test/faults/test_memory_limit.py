"""--memory-limit against the peak memory that the system measures."""
import os
import subprocess
import unittest
from pathlib import Path

from support import HEAPSQL, ShellTest, counting, sanitizer_runtime

MIB = 1 << 20
ALLOWANCE = 32 * MIB  # As docs/reference/limits.md says.
DOMINATORS = "SELECT count(*) FROM heap_graph_retained_object"


@unittest.skipIf(sanitizer_runtime(), "the sanitizer's own memory is not limited")
class MemoryLimit(ShellTest):
    def measure(self, *arguments):
        """Returns the exit code, the messages and the peak."""
        with subprocess.Popen([HEAPSQL, *arguments], cwd=self.folder, stdout=subprocess.DEVNULL,
                              stderr=subprocess.PIPE, text=True) as child:
            messages = child.stderr.read()
            _, status, usage = os.wait4(child.pid, 0)
        return os.waitstatus_to_exitcode(status), messages, usage.ru_maxrss << 10

    def assert_stopped(self, limit, *arguments):
        code, messages, peak = self.measure(*arguments, f"--memory-limit={limit}")
        self.assertEqual(code, 1, messages)
        self.assertRegex(messages, r"memory limit of \d+")
        self.assertLess(peak, limit + ALLOWANCE)

    def test_loading_analysis_and_further_traces(self):
        with open(self.folder / "big", "wb") as big:  # A child's peak starts at this process's.
            subprocess.run([Path(HEAPSQL).parent / "bench/generate", "graph", "1000000"],
                           stdout=big, check=True)
        _, _, needed = self.measure("big", "-Q", DOMINATORS)
        self.assertEqual(self.measure("big", "-Q", DOMINATORS, f"--memory-limit={2 * needed}")[:2], (0, ""))
        self.assert_stopped(needed // 4, "big", "-Q", "SELECT 1")
        self.assert_stopped(needed * 3 // 4, "big", "-Q", DOMINATORS)
        self.assert_stopped(2 * needed, "big", "-Q", "SELECT 1", *(f"--attach=b{n}=big" for n in range(8)))

    def test_sql(self):
        for sql in ["SELECT length(randomblob(200000000))",
                    counting("length(group_concat(zeroblob(1000) || i))", 200_000),
                    f"CREATE TABLE t AS {counting('zeroblob(1000)', 200_000)}",
                    f"CREATE PERFETTO TABLE t AS {counting('hex(zeroblob(500)) || i AS text', 200_000)}"]:
            with self.subTest(sql):
                self.assert_stopped(16 * MIB, "trace", "-Q", sql)

    def test_a_sort_goes_to_disk(self):
        sql = f"SELECT count(*) FROM ({counting('i, zeroblob(1000)', 80_000)} ORDER BY -i LIMIT 1e9)"
        self.assertEqual(self.measure("trace", "-Q", sql, "--memory-limit=4M")[:2], (0, ""))

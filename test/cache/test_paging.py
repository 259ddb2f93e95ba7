"""A graph that is larger than the memory allowed."""
import os
import resource
import subprocess
import unittest
from pathlib import Path

from support import HEAPSQL, PATIENCE, ScratchTest, sanitizer_runtime

MIB = 1 << 20
OBJECTS = 2_000_000  # They take more than twice the limit.
DATA_LIMIT = 64 * MIB


@unittest.skipIf(sanitizer_runtime(), "its shadow memory counts against the limit")
class Paging(ScratchTest):
    def setUp(self):
        super().setUp()
        with (self.folder / "graph").open("wb") as out:
            subprocess.run([Path(HEAPSQL).parent / "bench/generate", "graph", str(OBJECTS)], stdout=out,
                           check=True)
        (self.folder / "scratch").mkdir()
        self.env.update(HEAPSQL_CACHE="off", TMPDIR=str(self.folder / "scratch"))

    def capped_report(self, file_size=resource.RLIM_INFINITY):
        def limit():
            resource.setrlimit(resource.RLIMIT_DATA, (DATA_LIMIT, DATA_LIMIT))
            resource.setrlimit(resource.RLIMIT_FSIZE, (file_size, file_size))

        done = subprocess.run([HEAPSQL, "report", "graph", "--threads", "2"], cwd=self.folder, env=self.env,
                              capture_output=True, text=True, preexec_fn=limit, timeout=PATIENCE)
        self.assertEqual(os.listdir(self.folder / "scratch"), [])
        return done

    def test_the_answer_is_the_same(self):
        done = self.capped_report()
        self.assertEqual((done.stderr, done.stdout), ("", self.output("report", "graph")))

    def test_too_little_disk_is_a_clear_error(self):
        done = self.capped_report(file_size=MIB)
        self.assertEqual((done.returncode, done.stdout), (1, ""))
        self.assertRegex(done.stderr, r"\Aheapsql: graph: out of memory, and .*scratch cannot take the rest")

"""heapsql batch: one result from many traces."""
import csv
import io
import json
import os
import signal
import subprocess
import tarfile
from pathlib import Path
from subprocess import PIPE

from support import HEAPSQL, HOSTILE, PATIENCE, ShellTest, counting, cut_trace, heap_dump, literal

NAME = "SELECT name FROM process WHERE pid = 7"


def rows_of(output):
    return list(csv.reader(io.StringIO(output.decode())))


class BatchTest(ShellTest):
    def traces(self, count):
        return [self.write(f"t{i}", heap_dump(process=b"app%d" % i)) for i in range(count)]

    def test_rows_come_in_the_order_of_the_traces_for_any_number_of_jobs(self):
        paths = self.traces(60)[::-1] + ["./t3"]
        expected = '"trace","name"\n' + "".join(f'"{path}","app{path.split("t")[1]}"\n' for path in paths)
        for jobs in (["-j1"], ["-j", "3"], ["--jobs=100"], []):
            self.assertEqual(self.output("batch", *jobs, "-Q", NAME, *paths), expected)

    def test_results_larger_than_a_pipe_keep_their_order(self):
        lines = self.output("batch", "-j3", "-Q", counting("i", 40000), *self.traces(5)).splitlines()
        self.assertEqual(lines[1:], [f'"t{trace}",{i}' for trace in range(5) for i in range(1, 40001)])

    def test_each_trace_starts_afresh_and_has_the_packages(self):
        (self.folder / "mine").mkdir()
        self.write("mine/names.sql", f"CREATE PERFETTO VIEW names AS {NAME};".encode())
        self.write("q.sql", b"\xef\xbb\xbfINCLUDE PERFETTO MODULE mine.names;\r\n"
                            b"CREATE TABLE t AS SELECT * FROM names;\r\nSELECT * FROM t; -- done")
        output = self.output("batch", "-j1", "-q", "q.sql", "--add-sql-package=mine", *self.traces(2))
        self.assertEqual(output, '"trace","name"\n"t0","app0"\n"t1","app1"\n')

    def test_every_format_prints_values_as_a_single_query_does(self):
        values = f"-1 AS i, 0.1 AS r, NULL AS n, x'' AS e, x'00ff' AS b, {literal(HOSTILE + bytes(1))} AS t"
        for name in ("csv", "json", "ndjson", "table", "markdown"):
            single = self.output("--format", name, "-Q", f"SELECT 'trace' AS trace, {values}", "trace")
            self.assertEqual(self.output("batch", f"--format={name}", f"-QSELECT {values}", "trace"), single)

    def test_no_rows_give_the_header(self):
        self.assertEqual(self.output("batch", "-Q", "SELECT 1 AS a WHERE 0", "trace"), '"trace","a"\n')

    def test_bad_traces_are_reported_in_order_and_the_rest_go_on(self):
        self.traces(2)
        done = self.heapsql("batch", "-j2", "--format=json", "-Q", NAME,
                            "missing", "t0", self.write("empty", b""), "t1")
        self.assertEqual(done.returncode, 1)
        self.assertEqual(json.loads(done.stdout),
                         [{"trace": "t0", "name": "app0"}, {"trace": "t1", "name": "app1"}])
        self.assertEqual([line.split(": ")[1] for line in done.stderr.decode().splitlines()],
                         ["missing", "empty", "2 of 4 traces failed"])

    def test_a_folder_stands_for_its_files_and_is_no_series(self):
        self.traces(2)
        rows = json.loads(self.output("batch", "--format=json", "-Q", NAME, "."))
        self.assertEqual([row["trace"] for row in rows], ["./t0", "./t1", "./trace"])

    def test_a_trace_whose_query_fails_late_gives_no_rows(self):
        sql = counting(f"iif(i = 50000 AND ({NAME}) = 'app0', abs(-9223372036854775807 - 1), i)", 50000)
        done = self.heapsql("batch", "-Q", sql, *self.traces(2))
        self.assertEqual(done.returncode, 1)
        self.assertEqual([row[0] for row in rows_of(done.stdout)[1:]], ["t1"] * 50000)
        self.assertRegex(done.stderr.decode(), r"(?s)t0: the SQL failed:.*integer overflow")

    def test_a_mistake_in_the_script_is_shown_once(self):
        done = self.heapsql("batch", "-Q", "SELECT nope", *self.traces(3))
        self.assertEqual((done.returncode, done.stdout), (1, b""))
        self.assertEqual(done.stderr.count(b"no such column"), 1)
        self.assertIn(b"t2: the SQL failed in the same way", done.stderr)

    def test_rows_of_earlier_statements_are_dropped_with_one_warning(self):
        done = self.heapsql("batch", "-Q", "SELECT 1 AS a; SELECT 2 AS b", "trace", "trace")
        self.assertEqual((done.returncode, done.stdout), (0, b'"trace","b"\n"trace",2\n"trace",2\n'))
        self.assertEqual(done.stderr.count(b"warning"), 1)

    def test_a_damaged_trace_is_named_and_fails_only_when_strict(self):
        self.write("cut", cut_trace())
        for flags, code in (([], 0), (["--strict"], 3)):
            done = self.heapsql("batch", *flags, "-Q", NAME, "trace", "cut")
            self.assertEqual((done.returncode, len(rows_of(done.stdout))), (code, 3))
            self.assertRegex(done.stderr.decode(), r"(?s)\Aheapsql: cut: warning.*truncated_input")

    def test_a_mapping_is_read_once_for_all_traces(self):
        sql = "SELECT deobfuscated_name AS name FROM heap_graph_class"
        output = self.output("batch", "--mapping=/dev/stdin", "-Q", sql, *self.traces(3),
                             stdin=b"Crate -> Box:\n")
        self.assertEqual([row[1] for row in rows_of(output.encode())[1:]], ["Crate"] * 3)
        self.assert_refused(["batch", "--mapping=nope", "-Q", sql, "t0", "t1"], "cannot use the mapping")

    def test_archives_load(self):
        with tarfile.open(self.folder / "a.tar", "w") as archive:
            archive.add(self.folder / "trace", "trace")
        self.assertIn('"a.tar","com.example.app"', self.output("batch", "-Q", NAME, "a.tar"))

    def test_a_killed_worker_loses_one_trace(self):
        os.mkfifo(self.folder / "stuck")
        command = [HEAPSQL, "batch", "-j1", "-Q", NAME, "trace", "stuck", "trace"]
        with subprocess.Popen(command, cwd=self.folder, stdout=PIPE, stderr=PIPE) as batch:
            with open(self.folder / "stuck", "wb"):  # Returns once the worker has opened it too.
                worker = int(Path(f"/proc/{batch.pid}/task/{batch.pid}/children").read_text())
                os.kill(worker, signal.SIGKILL)
                output, errors = batch.communicate(timeout=PATIENCE)
        self.assertEqual((batch.returncode, [row[0] for row in rows_of(output)[1:]]), (1, ["trace"] * 2))
        self.assertIn(b"stuck: its worker was ended by a signal", errors)

    def test_wrong_usage(self):
        for arguments, cause in ((["trace"], "either with -q"), (["-Q", NAME], "no trace"),
                                 (["-Q", NAME, "-q", "x", "trace"], "either with -q"),
                                 (["-q", "nope.sql", "trace"], "nope.sql"), (["-Q", NAME, "-"], "from files"),
                                 (["-j0", "-Q", NAME, "trace"], "from 1 to"),
                                 (["-j2x", "-Q", NAME, "trace"], "from 1 to"),
                                 (["--memory-limit=x", "-Q", NAME, "trace", "trace"], "needs a size")):
            self.assert_refused(["batch", *arguments], cause)

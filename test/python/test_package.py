"""Loading and querying from Python."""
import gzip
import io
import math
import os
import pickle
import signal
import subprocess
import sys
import tarfile
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy
import pandas

from support import PATIENCE, ShellTest, counting, cut_trace, heap_dump, hear_ctrl_c
from support.in_process import heapsql

SIZES = "SELECT self_size FROM heap_graph_object ORDER BY id"


class Loading(ShellTest):
    def assert_loads(self, source):
        with heapsql.load(source) as trace:
            self.assertEqual((list(trace.query(SIZES)), trace.damage), ([(8,), (16,), (24,)], ()))

    def test_paths_bytes_and_files(self):
        dump = heap_dump()
        for source in (self.folder / "trace", str(self.folder / "trace"), dump, memoryview(dump),
                       io.BytesIO(dump), gzip.compress(dump)):
            with self.subTest(source):
                self.assert_loads(source)

    def test_the_members_of_an_archive_share_the_tables(self):
        self.write("profile", b"main;grow_cache 4096\n")
        with zipfile.ZipFile(self.folder / "zip", "w") as zipped, \
                tarfile.open(self.folder / "tar", "w:xz") as tar:
            for name in ("trace", "profile"):
                zipped.write(self.folder / name, name)
                tar.add(self.folder / name, name)
        for name in ("zip", "tar"):
            self.assert_loads(self.folder / name)
            with heapsql.load(self.folder / name) as trace:
                self.assertEqual(list(trace.query("SELECT value FROM aggregate_sample")), [(4096,)])

    def test_damage_is_a_warning(self):
        with self.assertWarnsRegex(heapsql.DamageWarning, "truncated_input: 1"):
            trace = heapsql.load(cut_trace())
        self.assertEqual((len(list(trace.query(SIZES))), trace.damage), (3, ("truncated_input: 1",)))

    def test_refusals_carry_their_cause(self):
        text = self.folder / self.write("text", b"SELECT 1;\n")
        for source, options, error, message in [
                (text, {}, heapsql.FormatError, f"{text}: this is not a trace"),
                (b"", {}, heapsql.FormatError, "empty"),
                (self.folder / "missing", {}, FileNotFoundError, "missing"),
                (io.StringIO("text"), {}, TypeError, "binary mode"),
                (5, {}, TypeError, "not int"),
                (heap_dump(), {"memory_limit": 1000}, MemoryError, "memory limit of 1000 bytes"),
                (heap_dump(), {"memory_limit": -1}, ValueError, "positive"),
                (heap_dump(), {"jvm_references": "narrow"}, ValueError, "compressed")]:
            with self.subTest(message), self.assertRaisesRegex(error, message):
                heapsql.load(source, **options)

    def test_the_memory_limit_covers_queries(self):
        with heapsql.load(heap_dump(), memory_limit=8 << 20) as trace:
            with self.assertRaisesRegex(heapsql.OutOfMemoryError, "memory limit of 8 MiB"):
                list(trace.query("SELECT length(randomblob(50000000))"))
            self.assertEqual(list(trace.query("SELECT length(randomblob(50000))")), [(50000,)])

    def test_threads_do_not_change_an_answer(self):
        sql = "SELECT * FROM heap_graph_retained_object"
        with heapsql.load(heap_dump()) as trace:
            rows = list(trace.query(sql))
        for threads in 1, 7, 1 << 32:
            with heapsql.load(heap_dump(), threads=threads) as trace:
                self.assertEqual(list(trace.query(sql)), rows)
        for threads in 0, -1, "2":
            with self.assertRaisesRegex(ValueError, "threads is a positive int"):
                heapsql.load(heap_dump(), threads=threads)

    def test_files_can_be_forbidden(self):
        with heapsql.load(heap_dump(), forbid_files=True) as trace, self.assertRaises(heapsql.SQLError):
            trace.query("VACUUM INTO ?", [str(self.folder / "copy")])
        self.assertFalse((self.folder / "copy").exists())


class Querying(ShellTest):
    def setUp(self):
        super().setUp()
        self.trace = heapsql.load(heap_dump())
        self.addCleanup(self.trace.close)

    def rows(self, sql, parameters=()):
        return list(self.trace.query(sql, parameters))

    def test_a_row_is_a_tuple_with_names(self):
        row, = self.rows("SELECT 1 AS count, 'a' AS name, 2 AS name, CAST(x'61ff' AS TEXT) AS odd")
        self.assertEqual((row, row.count, row.name), ((1, "a", 2, r"a\xff"), 1, "a"))
        self.assertEqual(pickle.loads(pickle.dumps(row))._asdict(),
                         {"count": 1, "name": "a", "odd": r"a\xff"})
        with self.assertRaisesRegex(AttributeError, "no column 'size' among count, name"):
            row.size

    def test_rows_come_as_they_are_computed(self):
        self.assertEqual(next(self.trace.query(counting("i"))), (1,))
        self.assertEqual(self.rows(counting("i, 'n' || (i % 2000)", 9000)),
                         [(i, f"n{i % 2000}") for i in range(1, 9001)])

    def test_parameters_keep_their_types(self):
        values = [None, -2**63, 1.5, "", "é\0'", b"", b"\0\xff", True, numpy.int64(7)]
        self.assertEqual(self.rows(f"SELECT {', '.join('?' * len(values))}", values), [tuple(values)])

    def test_parameters_reach_every_statement(self):
        self.assertEqual(self.rows("CREATE TABLE a AS SELECT ? AS x; SELECT x, ? FROM a", [1, 2]), [(1, 2)])
        self.assertEqual(self.rows("CREATE TABLE b AS SELECT :n AS x; SELECT x, $n FROM b", {"n": 3}),
                         [(3, 3)])

    def test_parameters_that_do_not_fit_are_refused(self):
        for sql, parameters, error in [
                ("SELECT ?", [], heapsql.MisuseError), ("SELECT ?", [1, 2], heapsql.MisuseError),
                ("SELECT :a", {"b": 1}, heapsql.MisuseError), ("SELECT ?", "a", TypeError),
                ("SELECT ?", [[1]], TypeError), ("SELECT ?", [2**63], OverflowError),
                ("CREATE PERFETTO TABLE t AS SELECT ? AS a", [1], heapsql.Error)]:
            with self.subTest(sql, parameters=parameters), self.assertRaises(error):
                self.rows(sql, parameters)

    def test_an_error_says_where_it_is_and_leaves_the_trace_usable(self):
        with self.assertRaisesRegex(heapsql.SQLError, r"(?s)line 2 col 8.*no such column: self_sise"):
            self.rows("SELECT 1;\nSELECT self_sise FROM heap_graph_object")
        with self.assertRaisesRegex(heapsql.SQLError, "integer overflow"):
            self.rows(counting("abs(-9223372036854775807 - (i = 500))", 1000))
        self.assertEqual(len(self.rows(SIZES)), 3)

    def test_modules_can_be_added(self):
        self.trace.add_sql_package("team", {"sizes": f"CREATE PERFETTO VIEW sizes AS {SIZES}"})
        self.assertEqual(self.rows("INCLUDE PERFETTO MODULE team.sizes; SELECT * FROM sizes"),
                         self.rows(SIZES))

    def test_a_frame_loses_no_value(self):
        big = 2**53 + 1
        frame = self.trace.query("VALUES (1, :big, 1, 0.5, 'a', NULL), (2, NULL, 0.5, :big, 3, NULL), "
                                 "(3, 0, NULL, NULL, x'00', NULL)", {"big": big}).to_pandas()
        self.assertEqual(list(map(str, frame.dtypes)), ["int64", "Int64", "float64"] + ["object"] * 3)
        self.assertEqual([list(frame[name]) for name in frame.columns.drop("column3")],
                         [[1, 2, 3], [big, pandas.NA, 0], [0.5, big, None], ["a", 3, b"\0"], [None] * 3])
        self.assertEqual(list(frame.column3[:2]), [1.0, 0.5])
        self.assertTrue(math.isnan(frame.column3[2]))

    def test_a_frame_of_many_batches_or_none(self):
        sql = counting("i, iif(i < 3000, i, 'late') AS mixed, nullif(i, 2999) AS i", 3000)
        frame = self.trace.query(sql).to_pandas()
        self.assertEqual([tuple(None if value is pandas.NA else value for value in row)
                          for row in frame.itertuples(index=False)], self.rows(sql))
        empty = self.trace.query("SELECT 1 AS a, 2 AS b WHERE 0").to_pandas()
        self.assertEqual((list(empty.columns), len(empty)), (["a", "b"], 0))

    def test_what_is_closed_says_so(self):
        with self.trace.query(SIZES) as result:
            other = self.trace.query(SIZES)
        self.assertRaisesRegex(heapsql.MisuseError, "result is closed", next, result)
        self.trace.close()
        self.assertRaisesRegex(heapsql.MisuseError, "trace is closed", next, other)
        self.assertRaisesRegex(heapsql.MisuseError, "trace is closed", self.rows, SIZES)

    def test_a_result_keeps_its_trace_alive(self):
        self.assertEqual(list(heapsql.load(heap_dump()).query(SIZES)), [(8,), (16,), (24,)])

    def test_threads_take_turns(self):
        with ThreadPoolExecutor(4) as pool:
            counts = pool.map(lambda count: len(self.rows(counting("i", count))), range(0, 4000, 100))
        self.assertEqual(list(counts), list(range(0, 4000, 100)))

    def test_another_thread_can_cancel(self):
        has_ended = threading.Event()

        def cancel():
            while not has_ended.wait(0.01):
                self.trace.cancel()

        with ThreadPoolExecutor() as pool:
            pool.submit(cancel)
            try:
                self.assertRaises(heapsql.CancelledError, self.rows, counting("count(*)"))
            finally:
                has_ended.set()
        self.assertEqual(len(self.rows(SIZES)), 3)


class CtrlC(ShellTest):
    def assert_interrupts(self, call):
        script = f"""if True:
            import heapsql, signal
            trace = heapsql.load("trace")
            try:
                print(flush=True)
                {call}
            except KeyboardInterrupt:
                signal.signal(signal.SIGINT, signal.SIG_IGN)
                print(list(trace.query("SELECT 'usable'"))[0][0])"""
        with subprocess.Popen([sys.executable, "-c", script], cwd=self.folder, stdout=subprocess.PIPE,
                              preexec_fn=hear_ctrl_c) as child:
            try:
                child.stdout.readline()
                self.assertRaises(subprocess.TimeoutExpired, child.wait, 0.3)
                child.send_signal(signal.SIGINT)
                self.assertEqual(child.communicate(timeout=PATIENCE)[0], b"usable\n")
            finally:
                child.kill()

    def test_during_a_query(self):
        self.assert_interrupts(f"trace.query({counting('count(*)')!r})")

    def test_between_rows(self):
        self.assert_interrupts(f"trace.query({counting('i') + ' WHERE i < 3'!r}).to_pandas()")

    def test_during_a_report(self):
        self.assert_interrupts(f"trace.check(assertions=dict(endless={counting('count(*)')!r}))")

    def test_during_a_load(self):
        os.mkfifo(self.folder / "silent")
        self.addCleanup(os.close, os.open(self.folder / "silent", os.O_RDWR))
        self.assert_interrupts("heapsql.load('silent')")

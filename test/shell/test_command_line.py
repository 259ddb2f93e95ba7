"""Commands, flags, the sources of SQL, exit codes, and what is said about bad input."""
import os
import signal
import subprocess
import threading

from support import HEAPSQL, PATIENCE, ShellTest, counting, cut_trace, heap_dump, hear_ctrl_c

SQL = "SELECT sum(self_size) AS bytes FROM heap_graph_object"
ANSWER = '"bytes"\n48\n'


class Forms(ShellTest):
    def test_every_form_gives_the_same_answer(self):
        self.write("q.sql", SQL.encode())
        commented = "-- a=b\n" + SQL
        for arguments in (
            ["trace", "-Q", SQL], ["-Q", commented, "trace"], ["--query-s=" + SQL, "trace"],
            ["trace", "-q", "q.sql"], ["-W", "--query-file", "q.sql", "--", "trace"],
            ["query", "trace", SQL], ["query", "trace", commented], ["query", "-f", "q.sql", "trace"],
            ["--format", "csv", "query", "trace", SQL], ["trace", "--strict", "-Q", SQL],
            ["--no-ftrace-raw", "--full-sort", "--dev", "--dev-flag", "a=b", "trace", "-Q", SQL],
        ):
            with self.subTest(arguments):
                self.assertEqual(self.output(*arguments), ANSWER)

    def test_sql_on_standard_input(self):
        for arguments in (["query", "trace"], ["trace", "-q", "-"], ["trace", "-q", "/dev/stdin"]):
            with self.subTest(arguments):
                self.assertEqual(self.output(*arguments, stdin=SQL.encode()), ANSWER)

    def test_trace_on_standard_input(self):
        self.assertEqual(self.output("-", "-Q", SQL, stdin=heap_dump()), ANSWER)

    def test_text_runs_before_the_file_and_needs_no_semicolon(self):
        self.write("q.sql", b"SELECT a FROM t")
        output = self.output("trace", "-q", "q.sql", "-Q", "CREATE TABLE t AS SELECT 5 AS a; SELECT 1 AS b")
        self.assertEqual(output, '"b"\n1\n\n"a"\n5\n')

    def test_a_trace_may_be_named_like_a_command(self):
        self.write("query", heap_dump())
        self.assertEqual(self.output("./query", "-Q", SQL), ANSWER)

    def test_help_and_version(self):
        for arguments in ([], ["-h"], ["help"]):
            self.assertIn("--query-string SQL", self.output(*arguments))
        self.assertEqual(self.output("help", "query"), self.output("query", "--help"))
        self.assertNotIn("--query-file", self.output("help", "interactive"))
        classic = self.heapsql("--help-classic")
        self.assertEqual((classic.returncode, classic.stdout), (0, b""))
        self.assertEqual(classic.stderr.decode(), self.output("-h"))
        self.assertRegex(self.output("-v"), r"\Aheapsql \d+\.\d+\.\d+\n\Z")

    def test_perf_file_is_written_only_on_success(self):
        self.heapsql("trace", "-Q", "SELECT nothing", "-p", "times")
        self.assertFalse((self.folder / "times").exists())
        self.output("trace", "-Q", SQL, "-p", "times")
        self.assertRegex((self.folder / "times").read_text(), r"\A\d+,\d+\Z")

    def test_memory_limit(self):
        for size in ("1G", "500m", "1.5 GiB", "900000KB", "1000000000"):
            self.assertEqual(self.output("trace", "-Q", SQL, "--memory-limit", size), ANSWER)
        for size in ("", "0", "-1G", "G", "1X", "1GG", "nan", "0x10", "99999999999T"):
            self.assert_refused(["trace", "-Q", SQL, "--memory-limit", size], "needs a size")
        self.assert_refused(["trace", "-Q", SQL, "--memory-limit", "1K"], "memory")

    def test_mistakes_get_one_line(self):
        for arguments, cause in (
            (["-Q", SQL], "no trace"),
            (["trace", "other"], "other: cannot open"),
            (["query", "trace", SQL, "other"], f"{SQL}: cannot open"),
            (["redact", "trace", "copy", "other"], "unexpected argument 'other'"),
            (["report", "--remote", "name", "trace", "other"], "unexpected argument 'other'"),
            (["qeury", "trace", SQL], "no command or file 'qeury'"),
            (["trace", "--bogus"], "--bogus is not a flag"),
            (["trace", "-Wz"], "-z is not a flag"),
            (["trace", "-Q"], "--query-string needs a value"),
            (["trace", "--strict=1"], "--strict takes no value"),
            (["trace", "-Q", SQL, "-Q", SQL], "given twice"),
            (["trace", "--format", "xml"], "table, csv, json, ndjson, markdown"),
            (["interactive", "trace", "-Q", SQL], "-Q is not a flag"),
            (["query", "-f", "q.sql", "trace", SQL], "not both"),
            (["trace", "-p", "times"], "--perf-file"),
            (["help", "bogus"], "no command 'bogus'"),
            (["summarize", "-o", "out", "trace"], "summarize is a Perfetto command"),
            (["trace", "--summary"], "--summary is a Perfetto flag"),
            (["https://example.invalid/trace", "-Q", SQL], "does not download"),
            (["-", "-q", "-"], "cannot both come from standard input"),
            (["query", "-"], "cannot both come from standard input"),
            (["-"], "no terminal"),
            (["trace", "-q", "missing.sql"], "missing.sql: No such file"),
            (["trace", "-q", "."], ".: Is a directory"),
        ):
            with self.subTest(arguments):
                self.assert_refused(arguments, cause)


class SqlFiles(ShellTest):
    def test_byte_order_mark_and_line_ends_change_nothing(self):
        clean = b"-- note\nSELECT 'a\nb' AS text;\n"
        for saved in (clean, b"\xef\xbb\xbf" + clean.replace(b"\n", b"\r\n"), clean.replace(b"\n", b"\r"),
                      *("\ufeff-- note\r\nSELECT 'a\r\nb' AS text;".encode(encoding)
                        for encoding in ("utf-16-le", "utf-16-be", "utf-32-le"))):
            self.assertEqual(self.output("trace", "-q", self.write("q.sql", saved)), '"text"\n"a\nb"\n')

    def test_what_is_not_text_is_named(self):
        for encoding in ("utf-16-le", "utf-16-be"):
            self.assert_refused(["trace", "-q", self.write("q.sql", SQL.encode(encoding))], "UTF-16")
        self.assert_refused(["trace", "-q", self.write("q.sql", b"SELECT 1;\0SELECT 2")], "NUL at byte 9")
        self.assert_refused(["trace", "-q", "/dev/zero"], "NUL at byte 0")

    def test_another_encoding_is_warned_about(self):
        done = self.heapsql("trace", "-q", self.write("q.sql", SQL.encode() + b"\n-- caf\xe9"))
        self.assertEqual((done.returncode, done.stdout.decode()), (0, ANSWER))
        self.assertIn(b"q.sql: warning: line 2 is not UTF-8", done.stderr)

    def test_a_no_break_space_is_a_space(self):
        done = self.heapsql("trace", "-q", self.write("q.sql", "SELECT\u00a01 AS a".encode()))
        self.assertEqual((done.returncode, done.stdout), (0, b'"a"\n1\n'))

    def test_a_file_without_a_statement_fails(self):
        for text in (b"", b"-- nothing\n"):
            done = self.heapsql("trace", "-q", self.write("q.sql", text))
            self.assertEqual(done.returncode, 1)
            self.assertIn(b"No valid SQL", done.stderr)

    def test_an_error_keeps_earlier_results_and_stops_the_script(self):
        done = self.heapsql("trace", "-q", self.write("q.sql", f"{SQL};\nSELECT oops;\n{SQL}".encode()))
        self.assertEqual((done.returncode, done.stdout.decode()), (1, ANSWER))
        self.assertRegex(done.stderr.decode(), r"(?s)q\.sql.*no such column: oops")


class BadTraces(ShellTest):
    def test_what_cannot_load_is_named_in_one_line(self):
        (self.folder / "bare").mkdir()
        image = self.write("image", b"\x89PNG\r\n\x1a\n" * 9)
        for name in "missing", self.write("empty", b""), image, "bare":
            with self.subTest(name):
                self.assert_refused([name, "-Q", SQL], f"heapsql: {name}: ")
        self.assert_refused(["new\nline\x1b", "-Q", SQL], r"new\nline\x1b: ")

    def test_a_cut_trace_answers_with_a_warning(self):
        done = self.heapsql(self.write("cut", cut_trace()), "-Q", SQL)
        self.assertEqual((done.returncode, done.stdout.decode()), (0, ANSWER))
        self.assertIn(f"heapsql: cut: warning at byte {len(heap_dump())}: ", done.stderr.decode())
        self.assertRegex(done.stderr.decode(), r"Trace health issues:\n  Data losses\n +truncated_input: 1 ")

    def test_strict_exits_3_after_the_results_unless_they_failed(self):
        done = self.heapsql(self.write("cut", cut_trace()), "--strict", "-Q", SQL)
        self.assertEqual((done.returncode, done.stdout.decode()), (3, ANSWER))
        self.assertEqual(self.heapsql("cut", "--strict", "-Q", "SELECT oops").returncode, 1)


class Streams(ShellTest):
    def start(self, sql, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        process = subprocess.Popen([HEAPSQL, "trace", "-Q", sql], cwd=self.folder, **options)
        watchdog = threading.Timer(PATIENCE, process.kill)
        watchdog.start()
        for cleanup in (process.__exit__, lambda *_: process.kill(), lambda *_: watchdog.cancel()):
            self.addCleanup(cleanup, None, None, None)
        return process

    def test_a_full_disk_is_an_error(self):
        with open("/dev/full", "wb") as full:
            for arguments in (["trace", "-Q", SQL], ["trace", "-Q", counting("i")], ["-h"]):
                self.assert_refused(arguments, "No space left", stdout=full)

    def test_an_endless_result_streams_and_a_closed_pipe_ends_it_quietly(self):
        for sigpipe_kills in (True, False):
            process = self.start(counting("i"), restore_signals=sigpipe_kills)
            self.assertEqual(process.stdout.read(8), b'"i"\n1\n2\n')
            process.stdout.close()
            self.assertEqual(process.stderr.read(), b"")
            self.assertEqual(process.wait(), -signal.SIGPIPE if sigpipe_kills else 1)

    def test_a_non_blocking_pipe_gets_everything(self):
        reader, writer = os.pipe()
        os.set_blocking(writer, False)
        process = self.start("SELECT printf('%.2000000c', 'x') AS x", stdout=writer)
        os.close(writer)
        with open(reader, "rb") as pipe:
            self.assertEqual(len(pipe.read()), len('"x"\n""\n') + 2000000)
        self.assertEqual(process.wait(), 0)

    def test_ctrl_c_stops_a_query(self):
        process = self.start(f"{SQL}; {counting('count(*)')}", preexec_fn=hear_ctrl_c)
        self.assertEqual(process.stdout.read(len(ANSWER)).decode(), ANSWER)
        process.send_signal(signal.SIGINT)
        self.assertEqual((process.stderr.read(), process.wait()), (b"heapsql: interrupted\n", 1))

"""convert and export, and what becomes of any output file when writing it fails."""
import contextlib
import json
import os
import resource
import signal
import sqlite3
import subprocess
import time

from support import (HEAPSQL, HOSTILE, HOSTILE_SHOWN, PATIENCE, ShellTest, cut_trace, field, heap_dump,
                     heap_profile, hear_ctrl_c, packet, sample_app)

DECODE = "__start_thread;load_photo;decode_jpeg;malloc"
CACHE = "__start_thread;load_photo;thumbnail_cache_put;malloc"
TOTALS = ("SELECT sample_type_type || ' ' || sample_type_unit, CAST(sum(value) AS INTEGER) "
          "FROM aggregate_profile p JOIN aggregate_sample ON aggregate_profile_id = p.id GROUP BY p.id")


class ExportTest(ShellTest):
    """`app` is the sample app."""

    @classmethod
    def setUpClass(cls):
        cls.app = sample_app()

    def setUp(self):
        super().setUp()
        self.write("app", self.app)

    def rows(self, trace, sql):
        return [tuple(row.values()) for row in json.loads(self.output(trace, "--format", "json", "-Q", sql))]

    def collapsed(self, *arguments, stdin=b""):
        lines = self.output("convert", "collapsed", *arguments, stdin=stdin).splitlines()
        return {stack: float(value) for stack, value in (line.rsplit(" ", 1) for line in lines)}


class Collapsed(ExportTest):
    def test_a_profile_gives_the_live_bytes_of_its_last_dump(self):
        self.assertEqual(self.collapsed("app", "--alloc"), {CACHE: 6 << 20})
        first = ["app", "--alloc", "--timestamps", "10000000000"]
        self.assertEqual(self.collapsed(*first), {DECODE: 1 << 20, CACHE: 2 << 20})
        self.assertEqual(self.collapsed(*first, "--total"), {DECODE: 8 << 20, CACHE: 2 << 20})
        self.assertEqual(self.collapsed(*first, "--count"), {DECODE: 1, CACHE: 8})

    def test_a_heap_dump_gives_paths_from_its_roots(self):
        self.assertEqual(self.collapsed("trace"), {"Box [ROOT_JNI_GLOBAL]": 48})
        sql = "SELECT sum(self_size + native_size) FROM heap_graph_object WHERE reachable"
        self.assertEqual([(sum(self.collapsed("app", "--java-heap").values()),)], self.rows("app", sql))

    def test_a_long_list_is_folded_into_its_first_nodes(self):
        objects = field(2, field(1, 1000) + field(2, 1) + field(3, 8)) + b"".join(
            field(2, field(1, n) + field(2, 1 + n % 2) + field(3, 8) + field(4, 1) + field(5, n + 1))
            for n in range(1, 1000))
        names = (field(9, field(1, 1) + field(3, b"A")) + field(9, field(1, 2) + field(3, b"B"))
                 + field(4, field(1, 1) + field(2, b"next")))
        root = field(7, field(1, 1))
        stacks = self.collapsed(stdin=packet(field(56, field(1, 7) + objects + names + root)))
        self.assertEqual((len(stacks), sum(stacks.values())), (256, 8000))

    def test_collapsed_stacks_come_back_as_they_were(self):
        stacks = {"main;a b;c": 2.5, "main": 1 << 50, "main;c": 1}
        text = "".join(f"{stack} {value}\n" for stack, value in stacks.items())
        self.assertEqual(self.collapsed(stdin=text.encode()), stacks)

    def test_a_name_cannot_break_its_line(self):
        self.assertEqual(self.collapsed(stdin=heap_dump(class_name=b"#;" + HOSTILE)),
                         {f"_:{HOSTILE_SHOWN.replace(';', ':')} [ROOT_JNI_GLOBAL]": 48})

    def test_processes_get_a_frame_each(self):
        both = self.app + heap_profile()
        self.assertEqual(self.collapsed("--alloc", "--pid", "7", stdin=both), {"main;grow_cache": 4096})
        self.assertEqual({stack.partition(";")[0] for stack in self.collapsed("--alloc", stdin=both)},
                         {"com.example.gallery (pid 4242)", "process (pid 7)"})

    def test_mistakes(self):
        for arguments, cause in [
            (["app"], "choose --alloc or --java-heap"), (["trace", "--alloc"], "has no heap profile"),
            (["app", "--alloc", "--perf"], "only one of"), (["trace", "--pid", "8"], "no dump matches"),
            (["trace", "--pid", "1 OR 1"], "needs a number"),
            (["trace", "--timestamps", "1,,2"], "nanoseconds"),
            (["trace", "--output-dir", "x"], "does not apply"),
        ]:
            self.assert_refused(["convert", "collapsed", *arguments], cause)
        self.assert_refused(["convert", "json", "trace"], "needs profile or collapsed, not 'json'")


class Profiles(ExportTest):
    def convert(self, *arguments):
        done = self.heapsql("convert", "profile", "--output-dir", "out", *arguments)
        self.assertEqual((done.returncode, done.stderr), (0, b"Wrote profiles to out\n"))
        return sorted(os.listdir(self.folder / "out"))

    def test_each_dump_has_the_sums_up_to_its_time(self):
        names = self.convert("app", "--alloc")
        self.assertEqual(names, [f"heap_dump.{n}.4242.libc.malloc.pb" for n in (1, 2, 3)])
        for n, name in enumerate(names, 1):
            [sums] = self.rows("app", "SELECT sum(max(count, 0)), sum(max(size, 0)), sum(count), sum(size) "
                                      f"FROM heap_profile_allocation WHERE ts <= {n}0000000000")
            types = [f"{word} malloc {unit}" for word in ("Total", "Unreleased")
                     for unit in ("count count", "size bytes")]
            self.assertEqual(self.rows(f"out/{name}", TOTALS), list(zip(types, sums)))

    def test_a_chosen_dump_includes_those_before_it(self):
        [name] = self.convert("app", "--alloc", "--timestamps", "20000000000")
        self.assertEqual(self.collapsed(f"out/{name}"), {DECODE: 1 << 20, CACHE: 4 << 20})

    def test_a_heap_dump(self):
        self.assertEqual(self.convert("app", "--java-heap"), ["java_heap_dump.1.4242.pb"])
        self.assertEqual(self.collapsed("out/java_heap_dump.1.4242.pb"), self.collapsed("app", "--java-heap"))

    def test_collapsed_stacks(self):
        [name] = self.convert(self.write("stacks", b"main;work 3\nmain 4\n"))
        self.assertEqual(self.collapsed(f"out/{name}"), {"main;work": 3, "main": 4})

    def test_a_heaps_name_stays_in_the_folder(self):
        self.write("trace", heap_profile().replace(b"libc.malloc", b"/../../x\n;y"))
        self.assertEqual(self.convert("trace"), ["heap_dump.1.7._.._.._x__y.pb"])

    def test_the_old_tools_command_line(self):
        os.symlink(HEAPSQL, self.folder / "traceconv")
        done = subprocess.run([self.folder / "traceconv", "--pid", "4242", "java_heap_profile", "app"],
                              cwd=self.folder, env={**self.env, "TMPDIR": "."}, capture_output=True,
                              text=True)
        self.assertRegex(done.stderr, r"\AWrote profiles to \./heap_profile-\w+\n\Z")
        self.assertEqual(os.listdir(self.folder / done.stderr.split()[-1]), ["java_heap_dump.1.4242.pb"])

    def test_no_matching_dump_writes_nothing(self):
        done = self.heapsql("convert", "profile", "trace", "--pid", "8", "--output-dir", "out")
        self.assertEqual(done.returncode, 0)
        self.assertIn(b"nothing is written", done.stderr)
        self.assert_refused(["convert", "profile", "trace", "out"], "--output-dir")
        self.assertFalse((self.folder / "out").exists())


class Databases(ExportTest):
    def open(self, name):
        return contextlib.closing(sqlite3.connect(self.folder / name))

    def test_plain_sqlite_gives_the_same_rows(self):
        self.write("app", self.app + heap_dump() + heap_profile())  # Ids must be unique across dumps.
        self.output("export", "sqlite", "-o", "db", "app")
        with self.open("db") as db:
            self.assertEqual(db.execute("PRAGMA integrity_check").fetchall(), [("ok",)])
            tables = [name for name, in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
            self.assertEqual(tables, [name for name, in db.execute("SELECT name FROM heapsql_table")])
            self.assertLess({"heap_graph_object", "heap_profile_allocation", "process", "stats"}, set(tables))
            for table in (name for name in tables if not name.startswith("heapsql_")):
                sql = f"SELECT * FROM {table}"
                self.assertCountEqual(db.execute(sql).fetchall(), self.rows("app", sql), table)

    def test_every_way_to_ask_gives_the_same_file(self):
        self.output("export", "sqlite", "-o", "db", "trace")
        self.output("trace", "-e", "classic")
        self.output("trace", stdin=b"CREATE TABLE mine(x);\n.dump 'at the prompt'\n")
        self.write("piped", self.heapsql("export", "sqlite", "-o", "-", "trace").stdout)
        for name in ("classic", "at the prompt", "piped"):
            with self.open(name) as copy, self.open("db") as db:
                self.assertEqual(list(copy.iterdump()), list(db.iterdump()), name)
        self.assert_refused(["trace", "-e", "x", "-Q", "SELECT 1"], "does not apply to --export")
        self.assert_refused(["export", "sqlite", "trace"], "needs -o FILE")

    def test_a_damaged_trace_is_exported_with_its_warnings(self):
        done = self.heapsql("export", "sqlite", "--strict", "-o", "db", "-", stdin=cut_trace())
        self.assertEqual(done.returncode, 3)
        with self.open("db") as db:
            self.assertEqual(list(db.execute("SELECT stat_name FROM trace_warning")), [("truncated_input",)])


class OutputFiles(ExportTest):
    WRITERS = [["export", "sqlite", "app", "-o"], ["convert", "collapsed", "--alloc", "app"],
               ["util", "deobfuscate", "--mapping", "map", "app"], ["bundle", "app"]]

    def setUp(self):
        super().setUp()
        self.write("map", b"com.example.Crate -> Box:\n")
        self.env["TMPDIR"] = str(self.folder)

    def start(self, arguments, **options):
        return subprocess.Popen([HEAPSQL, *arguments], cwd=self.folder, env=self.env, stderr=subprocess.PIPE,
                                **options)

    def assert_leaves(self, *names):
        self.assertCountEqual(os.listdir(self.folder), ["trace", "app", "map", *names])

    def run_without_room(self, arguments):
        def limit_files():
            resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))

        with self.start(arguments, preexec_fn=limit_files) as run:
            self.assertRegex(run.stderr.read().decode(), r"\Aheapsql: out\S*: cannot write: [^\n]+\n\Z")
        self.assertEqual(run.returncode, 1)

    def test_without_room_the_old_file_stays(self):
        self.write("out", b"old")
        for writer in self.WRITERS:
            with self.subTest(writer[0]):
                self.run_without_room([*writer, "out"])
                self.assertEqual((self.folder / "out").read_bytes(), b"old")
                self.assert_leaves("out")

    def test_without_room_no_folder_of_profiles_is_left(self):
        self.run_without_room(["convert", "profile", "--alloc", "app", "--output-dir", "out"])
        self.assert_leaves()

    def test_a_full_device_is_an_error(self):
        for writer in self.WRITERS:
            with self.subTest(writer[0]), open("/dev/full", "wb") as full:
                self.assert_refused([*writer, "-"], "standard output: cannot write: No space", stdout=full)
                self.assert_leaves()

    def test_a_closed_pipe_ends_quietly(self):
        reader, writer_end = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer_end)
        for writer in self.WRITERS:
            for has_signal, code in ((True, -signal.SIGPIPE), (False, 1)):
                with self.subTest(writer[0]):
                    with self.start([*writer, "-"], stdout=writer_end, restore_signals=has_signal) as run:
                        self.assertEqual(run.stderr.read(), b"")
                    self.assertEqual(run.returncode, code)
                    self.assert_leaves()

    def test_a_signal_leaves_nothing(self):
        for number in (signal.SIGINT, signal.SIGTERM):
            with self.start(["export", "sqlite", "-", "-o", "out"], stdin=subprocess.PIPE,
                            preexec_fn=hear_ctrl_c) as run:
                deadline = time.monotonic() + PATIENCE
                while len(os.listdir(self.folder)) == 3 and time.monotonic() < deadline:
                    time.sleep(0.01)
                run.send_signal(number)
                self.assertEqual(run.wait(PATIENCE), -number)
            self.assert_leaves()

    def test_a_failed_load_leaves_nothing(self):
        self.assert_refused(["export", "sqlite", "map", "-o", "out"], "not a trace")
        self.assert_refused(["export", "sqlite", "app", "-o", "missing/out"], "missing/out: cannot write")
        self.assert_leaves()

    def test_an_input_is_never_replaced(self):
        os.link(self.folder / "app", self.folder / "alias")
        for writer in self.WRITERS:
            self.assert_refused([*writer, "alias"], "is an input")
        self.assert_refused(["trace", "--attach", "old=app", "-e", "app", "--force"], "is an input")
        self.assertEqual((self.folder / "app").read_bytes(), self.app)

    def test_a_link_is_followed_and_permissions_are_kept(self):
        os.chmod(self.folder / self.write("out", b"old"), 0o640)
        os.symlink("out", self.folder / "link")
        self.output("convert", "collapsed", "trace", "link")
        self.assertTrue((self.folder / "link").is_symlink())
        self.assertIn(b" 48\n", (self.folder / "out").read_bytes())
        self.assertEqual((self.folder / "out").stat().st_mode & 0o777, 0o640)

    def test_a_terminal_gets_nothing_binary(self):
        code, shown = self.terminal("export", "sqlite", "trace", "-o", "-").finish()
        self.assertEqual(code, 1)
        self.assertIn("is a terminal", shown)

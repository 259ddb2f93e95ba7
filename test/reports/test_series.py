"""Several files of one process are the dumps of one heap."""
import gzip
import itertools
import subprocess
from pathlib import Path

from support import dumps, field, heap_dump, ndjson_rows
from support.archives import tar_of, zip_of
from support.jdks import system_jdk
from support.reporting import ReportTest, pick
from test_pprof import GO, MAPPING, STRING, message, pprof

SECOND = 10 ** 9
FILES = ("INCLUDE PERFETTO MODULE heapsql.dumps; SELECT group_concat(file_name, ' ') FROM "
         "(SELECT * FROM heap_series_file ORDER BY upid, position) GROUP BY upid ORDER BY 1")


def go(round, time=None, leak="leak"):
    """`leak` grows in every round, `warm` by more but only in the second, and `churn` keeps nothing."""
    warm = 250 * (round > 1)
    return pprof(GO, {f"main;{leak}": [round, 100 * round] * 2, "main;warm": [warm // 250, warm] * 2,
                      "main;churn": [10 * round, 1000 * round, 0, 0]},
                 time=round * SECOND if time is None else time)


def live(size, time=0, program=None, start=0x400000):
    """Has no totals that could tell its process or its turn."""
    profile = pprof(GO[2:], {"main;leak": [1, size]}, time=time)
    if not program:
        return profile
    strings = len(["", "main", "leak", "inuse_objects", "count", "inuse_space", "bytes"])
    return profile + field(STRING, program) + field(MAPPING, message(1, start, start + 4096, 0, strings))


def text(size, libc=0x7f00):
    return (f"heap profile: 1: {size} [1: {size}] @ heapprofile\n1: {size} [1: {size}] @ 0x1010 0x1020\n\n"
            "MAPPED_LIBRARIES:\n1000-2000 r-xp 0 08:01 77 /bin/app\n"
            f"{libc:x}000-{libc + 1:x}000 r-xp 0 08:01 78 /lib/libc.so.6\n").encode()


def hprof(length, milliseconds, salt=1):
    dump = dumps.sample()
    dump.add_class("java/util/ImmutableCollections", statics={"SALT32L": (dumps.LONG, salt)})
    held = dump.array(dumps.BYTE, [1] * length)
    dump.root(dump.add_class("app/Main", statics={"held": (dumps.OBJECT, held)}), tag=dumps.STICKY_CLASS)
    return dump.header(milliseconds) + bytes(dump)[len(dump.header()):]


class SeriesTest(ReportTest):
    def files(self, contents):
        for name in contents:
            (self.folder / name).parent.mkdir(exist_ok=True)
        return [self.write(name, data) for name, data in contents.items()]

    def rows(self, paths, sql):
        done = self.heapsql("query", *paths, sql, "--format", "ndjson")
        self.assertEqual(done.returncode, 0, done.stderr)
        return ndjson_rows(done.stdout)

    def series(self, contents):
        return [names for names, in self.rows(self.files(contents), FILES)]

    def sizes(self, *paths):
        return sorted(pick(heap["timeline"], "size") for heap in self.json("report", *paths)["heaps"])


class Profiles(SeriesTest):
    def setUp(self):
        super().setUp()
        self.day = {"day/c": go(1), "day/b": gzip.compress(go(2)), "day/d": go(3), "day/a": go(4)}
        self.paths = self.files(self.day)

    def test_the_report_ranks_what_grows_steadily(self):
        heap, = self.json("report", *self.paths)["heaps"]
        self.assertEqual(pick(heap["timeline"], "seconds", "size"), [(0, 100), (1, 450), (2, 550), (3, 650)])
        self.assertEqual(pick(heap["suspects"], "function", "growth", "summary"),
                         [("leak", 300, "It grew from 100 B, in 3 of 3 intervals."),
                          ("warm", 250, "It grew from 0 B, in 1 of 3 intervals.")])
        self.assertEqual((heap["total_size"], heap["count"]), (4650, 5))

    def test_files_a_folder_and_archives_agree_in_any_order(self):
        self.write("day/.hidden", go(5))
        self.files({"day/older/e": go(6)})
        expected = self.heap("report", *self.paths)
        for paths in itertools.islice(itertools.permutations(self.paths), 1, None, 7):
            self.assertEqual(self.heap("report", *paths), expected)
        self.assertEqual(self.heap("report", "day"), expected)
        self.assertEqual(self.heap("report", *self.paths, self.paths[0]), expected)
        for pack in tar_of, zip_of:
            heap = self.heap("report", self.write("archive", pack(self.day)))
            self.assertEqual(heap["timeline"], expected["timeline"])
            self.assertEqual(pick(heap["suspects"], "fingerprint", "summary"),
                             pick(expected["suspects"], "fingerprint", "summary"))

    def test_each_dump_is_what_its_file_says_alone(self):
        for number, path in enumerate(self.paths, 1):
            for flags in [], ["--total"]:
                self.assertEqual(self.heap("top", "day", "--dump", str(number), *flags)["rows"],
                                 self.heap("top", path, *flags)["rows"])

    def test_every_command_takes_it(self):
        self.assertEqual(pick(self.heap("why", *self.paths, "leak")["stacks"], "size"), [400])
        self.assertEqual(self.heap("diff", *self.paths)["growth"], 550)
        self.assertEqual(self.heap("diff", "day")["growth"], 550)
        self.json("check", *self.paths, "--max-growth", "549", exit_code=2)
        self.json("check", *self.paths, "--max-growth", "550")
        self.json("check", "day/a", "--baseline", "day", "--max-growth", "0")
        self.write("count.sql", b"SELECT count(*), count(DISTINCT upid), (SELECT count(*) FROM process) "
                                b"FROM heap_profile")
        for arguments in [*self.paths, "-q"], ["query", *self.paths, "-f"]:
            self.assertEqual(self.heapsql(*arguments, "count.sql").stdout.splitlines()[1], b"4,1,2")
        self.assertEqual(self.heapsql("export", "sqlite", "-o", "out.db", *self.paths).returncode, 0)

    def test_convert_metrics_and_servers_take_the_files_as_they_take_the_folder(self):
        for command in (["convert", "collapsed", "-o", "-"], ["metrics", "--run", "unsymbolized_frames"],
                        ["server", "stdio"]):
            self.assertEqual(self.output(*command, *self.paths), self.output(*command, "day"))
        self.assertIn("main;leak 200", self.output("convert", "collapsed", "-o", "-", *self.paths[:2]))
        self.assertIn("-o FILE", self.refusal("convert", "collapsed", *self.paths))
        self.heapsql("convert", "profile", "--output-dir", "out", *self.paths)
        self.assertEqual(len(list((self.folder / "out").iterdir())), 4)

    def test_two_operands_of_diff_stay_before_and_after(self):
        self.assertEqual(self.heap("diff", "day/a", "day/c")["growth"], -550)

    def test_a_file_that_is_missing_or_lost_lets_no_check_pass(self):
        self.assertIn("nothing: cannot open", self.refusal("check", *self.paths, "nothing"))
        self.write("day/README", b"These are from Tuesday.\n")
        self.json("check", "day", "--max-size", "1M")
        self.write("day/e.pb", b"")
        self.json("check", "day", "--max-size", "1M", exit_code=3)

    def test_an_empty_folder_and_standard_input_are_refused(self):
        (self.folder / "empty").mkdir()
        self.assertIn("the folder has no files", self.refusal("report", "empty"))
        self.assertIn("standard input cannot be one of several", self.refusal("report", "day/a", "-"))

    def test_no_output_replaces_a_file_of_the_folder_or_is_more_public(self):
        self.refusal("report", "day", "--html", "day/a", "--force")
        self.assertEqual((self.folder / "day/a").read_bytes(), go(4))
        (self.folder / "day/c").chmod(0o600)
        self.assertEqual(self.heapsql("report", "day", "--html", "page.html").returncode, 0)
        self.assertEqual((self.folder / "page.html").stat().st_mode & 0o077, 0)

    def test_a_page_names_files_without_their_folders(self):
        day = self.folder / "day"
        cut = self.folder / self.write("day/cut trace", heap_dump()[:-5])
        for arguments, expected in ((["diff", day / "c", day / "a"], "in c it went"),
                                    (["report", f"{day}/"], "<title>heapsql report: day/</title>"),
                                    (["report", *(day / name for name in "abcd")], "c to a (4 files)"),
                                    (["report", day / "a", day / "b", cut], "damaged")):
            page = self.heapsql(*arguments, "--html", "-").stdout.decode()
            self.assertEqual((expected in page, self.folder.name in page), (True, False), expected)
        self.assertIn(str(day / "c"), self.heapsql("diff", day / "c", day / "a").stdout.decode())

    def test_a_perfetto_trace_among_them_keeps_its_own_process(self):
        heaps = self.json("report", self.write("a trace", heap_dump()), *self.paths)["heaps"]
        self.assertEqual(pick(heaps, "process_name", "dump_count", "size"),
                         [(None, 4, 650), ("com.example.app", 1, 48)])


class Order(SeriesTest):
    def test_without_times_numbers_in_names_count_as_numbers(self):
        paths = self.files({f"app.{number:04}.heap" if number > 100 else f"app.{number}.heap": text(number)
                            for number in (10, 100, 9)})
        self.assertEqual(self.sizes(*paths), [[9, 10, 100]])
        self.assertIn("Over 3 dumps it went from 9 B to 100 B", self.heap("report", *paths)["trend"])

    def test_one_file_without_a_time_leaves_it_to_the_names(self):
        self.assertEqual(self.series({"1": live(5, 9 * SECOND), "2": live(6), "3": live(7, SECOND)}),
                         ["1 2 3"])

    def test_words_in_names_tell_no_order(self):
        paths = self.files({"before-9": text(1), "before-10": text(2), "after-1": text(900)})
        self.assertEqual(self.rows(paths, FILES), [("after-1",), ("before-9 before-10",)])
        report = self.json("check", *paths, "--max-growth", "0", exit_code=3)
        self.assertIn("number the names", dict(pick(report["notes"], "kind", "summary"))["series"])

    def test_rises_of_live_bytes_are_not_what_was_allocated(self):
        paths = self.files({"1": live(5), "2": live(2), "3": live(4)})
        self.assertNotIn("allocated", self.heap("report", *paths)["summary"])
        self.assertIn("only what is live", self.refusal("top", *paths, "--total"))

    def test_totals_tell_the_order_before_names_do(self):
        self.assertEqual(self.series({"after": go(3, 0), "before": go(1, 0), "mid": go(2, 0)}),
                         ["before mid after"])

    def test_files_of_one_time_stay_apart(self):
        self.assertEqual(self.sizes(*self.files({"a": live(5, 7), "b": live(6, 7), "c": live(4, 7)})),
                         [[5, 6, 4]])

    def test_a_file_may_hold_several_dumps(self):
        self.assertEqual(self.sizes(*self.files({"a": go(3) + go(4), "b": go(1) + go(2)})),
                         [[100, 450, 550, 650]])

    def test_a_heap_may_empty(self):
        paths = self.files({"1": live(5), "2": pprof(GO[2:], {}), "3": live(3)})
        self.assertEqual(self.sizes(*paths), [[5, 0, 3]])


class Processes(SeriesTest):
    def test_programs_and_their_runs_stay_apart(self):
        contents = {"1": live(1, 1, b"/bin/shop"), "2": live(2, 2, b"/bin/mail"),
                    "3": live(3, 3, b"/bin/shop"), "4": live(4, 4, b"/bin/shop", 0x500000)}
        self.assertEqual(self.series(contents), ["1 3", "2", "4"])
        report = self.json("report", *contents, "--process", "mail")
        self.assertEqual(pick(report["heaps"], "process_name", "size"), [("/bin/mail", 2)])
        self.assertIn("3 processes or runs, each with its own heap: 1 to 3 (2 files); 2; 4.",
                      dict(pick(report["notes"], "kind", "summary"))["series"])

    def test_libc_tells_the_runs_of_a_program_at_a_fixed_address(self):
        self.assertEqual(self.series({"1": text(1), "2": text(2, 0x7e00), "3": text(3)}), ["1 3", "2"])

    def test_a_pid_in_the_name_tells_forked_processes(self):
        for name in ("jeprof.{}.{n}.i{n}.heap", "app_{}.{n:04}.heap",
                     "Heap.20260101.1200{n}.{}.0.{n:03}.heapprofile"):
            series = [[name.format(pid, n=n) for n in (9, 10)] for pid in (123, 124)]
            self.assertEqual(self.series({path: text(1) for path in itertools.chain(*series)}),
                             [" ".join(paths) for paths in series])
            heap, = self.json("report", *itertools.chain(*series), "--process", "124")["heaps"]
            self.assertEqual((heap["pid"], heap["dump_count"], pick(heap["notes"], "kind")),
                             (124, 2, ["sampling", "missing_symbols"]))

    def test_a_date_in_the_name_is_no_pid(self):
        self.assertEqual(len(self.series({f"app.2026.01.{day}.heap": text(1) for day in (30, 31)})), 1)

    def test_totals_tell_a_restart_and_another_program(self):
        self.assertEqual(self.series({"1": go(2, 1), "2": go(3, 2), "3": go(1, 3), "4": go(2, 4)}),
                         ["1 2", "3 4"])
        other = pprof(GO, {"main;other": [9, 90000, 1, 1]}, time=2)
        self.assertEqual(self.series({"1": go(1, 1), "2": other, "3": go(2, 3)}), ["1 3", "2"])

    def test_folders_are_replicas_if_they_overlap_in_time(self):
        profiles = [live(1, time) for time in range(1, 5)]
        self.assertEqual(self.series(dict(zip(["a/1", "b/1", "a/2", "b/2"], profiles))),
                         ["a/1 a/2", "b/1 b/2"])
        self.assertEqual(self.series(dict(zip(["a/1", "a/2", "b/1", "b/2"], profiles))), ["a/1 a/2 b/1 b/2"])

    def test_a_delta_profile_is_no_dump_of_the_whole_heap(self):
        delta = pprof(GO[2:], {"main;leak": [1, 1]}, time=20, duration=5)
        self.assertEqual(self.series({"1": live(1, 10), "2": delta, "3": live(2, 30)}), ["1 3", "2"])


class HeapDumps(SeriesTest):
    def test_each_keeps_its_own_objects_and_values(self):
        paths = self.files({"a": hprof(800, 3000), "b": gzip.compress(hprof(8, 1000)), "c": hprof(80, 2000),
                            "d": hprof(16, 2500, salt=2)})
        self.assertEqual(self.rows(paths, FILES), [("b c a",), ("d",)])
        shown = [self.heap("show", *paths[:3], "Main.held", "--dump", dump) for dump in "123"]
        self.assertEqual(pick(shown, "length"), [8, 80, 800])
        self.assertEqual(self.rows(paths, "SELECT count(*) FROM heap_graph_thread t JOIN heap_graph g "
                                          "ON g.upid = t.upid AND ts = graph_sample_ts"), [(4,)])
        self.assertEqual(self.heap("dominators", *paths[:3])["dump_count"], 3)
        self.assertEqual(self.heap("dominators", *paths[:3], "Main.held")["retained_size"], 816)

    def test_a_real_leak_is_told_from_a_warm_up_and_from_another_run(self):
        paths = [f"{name}.hprof" for name in "zyxw"]
        for arguments in paths, ["other.hprof"]:
            subprocess.run([system_jdk() / "java", Path(__file__).with_name("Rounds.java"), *arguments],
                           cwd=self.folder, check=True)
        self.assertEqual(self.rows(["."], FILES), [("other.hprof",), (" ".join(paths),)])
        self.assertEqual(pick(self.heap("report", *paths)["grown"][:2], "held_by", "rise_count"),
                         [("static Rounds.LEAK", 3), ("static Rounds.WARM", 1)])
        self.json("check", *paths, "--max-growth", "5MB", exit_code=2)

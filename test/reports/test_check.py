"""heapsql check: its exit codes, budgets, assertions, suppressions and JUnit file."""
from xml.etree import ElementTree

from support import HOSTILE, cut_trace
from support.reporting import MIB, ReportTest, graph, pick, process, profile


class CheckTest(ReportTest):
    def code(self, *flags):
        return self.heapsql("check", "trace", *flags).returncode


class Budgets(CheckTest):
    def test_size(self):
        self.trace(profile({"f": 3 * MIB // 2}))
        for size, code in ("1.5 MiB", 0), ("1536k", 0), ("1572863", 2), ("1MB", 2), ("1g", 0), ("0", 2):
            self.assertEqual(self.code("--max-size", size), code, size)

    def test_every_heap_is_held_to_it_but_not_art_s_churn(self):
        self.trace(profile({"f": 10}), graph({"a": ("A", 2, 10)}, pid=8),
                   profile({"g": 900}, heap="com.android.art", sequence=3))
        checks = self.json("check", "trace", "--max-size", "15", exit_code=2)["checks"]
        self.assertEqual(pick(checks[1:], "heap", "status", "value"),
                         [("java", "fail", 20), ("libc.malloc", "pass", 10)])
        self.assertEqual(self.code("--max-size", "15", "--process", "7"), 0)
        self.assertEqual(self.code("--max-size", "899", "--heap", "com.android.art"), 2)

    def test_growth(self):
        self.trace(profile({"f": 1000}), name="base")
        self.trace(profile({"f": 1090}, {"f": 1100}))
        for budget, code in ("100", 0), ("99", 2), ("10%", 0), ("9.9 %", 2):
            self.assertEqual(self.code("--baseline", "base", "--max-growth", budget), code, budget)
        self.assertEqual([self.code("--max-growth", budget) for budget in ("10", "9")], [0, 2])

    def test_a_heap_that_the_baseline_lacks_has_grown_from_nothing(self):
        self.trace(profile({"f": 10}), name="base")
        self.trace(profile({"f": 10}), profile({"g": 50}, heap="arena", sequence=3))
        self.assertEqual([self.code("--baseline", "base", "--max-growth", size) for size in ("50", "49")],
                         [0, 2])

    def test_a_heap_without_an_earlier_dump_is_said_to_be_skipped(self):
        self.trace(profile({"f": 10}, {"f": 10}), graph({"a": ("A", 2, 10)}))
        self.assertEqual(pick(self.json("check", "trace", "--max-growth", "0")["checks"], "status"),
                         ["pass", "skip", "pass"])

    def test_an_empty_or_broken_trace_never_passes(self):
        self.write("cut", cut_trace())
        self.trace(process(7, "idle"), name="idle")
        self.write("cpu", b"a;b 3\n")
        for name in "cut", "idle", "cpu":
            self.assertEqual(self.json("check", name, "--max-size", "1G", exit_code=3)["status"], "error")
            self.assertEqual(self.code("--baseline", name, "--max-growth", "1G"), 3)
        self.assertEqual(self.code("--max-size", "1G", "--process", "typo"), 3)
        self.assertEqual(self.code("--max-growth", "1G"), 3)
        self.assertEqual(self.heapsql("check", self.write("empty", b"")).returncode, 1)

    def test_wrong_flags_are_refused_before_the_load(self):
        for flags, cause in (("--max-size 10XB", "10XB"), ("--max-size 5%", "5%"),
                             ("--max-growth 1,5%", "1,5%"),
                             ("--max-growth -1", "-1"), ("--baseline trace", "needs --max-growth"),
                             ("--assert none.sql", "none.sql"), ("--suppressions none.txt", "none.txt")):
            self.assert_refused(["check", "missing", *flags.split()], cause)


class Assertions(CheckTest):
    def test_any_row_fails(self):
        self.write("none.sql", b"SELECT id FROM heap_graph_object WHERE self_size > 24;")
        self.write("some.sql",
                   b"SELECT self_size FROM heap_graph_object WHERE self_size > 8; SELECT 1 WHERE 0")
        self.assertEqual(self.code("--assert", "none.sql"), 0)
        checks = self.json("check", "trace", "--assert", "none.sql", "--assert", "some.sql",
                           exit_code=2)["checks"]
        self.assertEqual(checks[-1]["summary"], "some.sql gave 2 rows: self_size = 16; self_size = 24")

    def test_one_that_cannot_run_or_cannot_fail_is_an_error(self):
        for sql in b"SELECT * FROM nothing", b"CREATE VIEW v AS SELECT 1", b"-- To do":
            self.assertEqual(self.code("--assert", self.write("bad.sql", sql), "--junit", "out.xml"), 1)
            self.assertEqual(list(self.folder.glob("*out*")), [])


class Suppressions(CheckTest):
    def checked(self, rules):
        self.write("known", rules if isinstance(rules, bytes) else rules.encode())
        return self.json("check", "trace", "--max-size", "1G", "--suppressions",
                         "known")["checks"][1]["value"]

    def test_stacks(self):
        self.trace(profile({"main;cache<int>(int);malloc": 1, "main;cache<int>(int);inner": 2,
                            "main;libgl.so!": 4,
                            "main;f()::{lambda()#1}": 8, "main": 16}))
        prints = dict(pick(self.heap("top", "trace", "--by", "stack")["rows"], "size", "fingerprint"))
        for rules, left in (("cache", 28), ("libgl.so", 27), ("*lambda()#1}  # Known.", 23), (prints[1], 30),
                            (f"{prints[16]}\n# main\n\ninner\ninn*", 13), ("cach", 31), ("", 31),
                            (b"\xef\xbb\xbf cache \r\nlibgl.so\t\r\n", 24)):
            self.assertEqual(self.checked(rules), left, rules)
        self.assert_refused(["check", "trace", "--suppressions",
                             self.write("known", "cache".encode("utf-16-le"))], "UTF-16")

    def test_paths(self):
        self.trace(graph({"a": ("app.Item", 1, 1), "b": ("app.Item", 1, 2), "c": ("app.Other", 1, 4)}))
        fingerprint = self.heap("why", "trace", "Item")["paths"][0]["fingerprint"]
        for rules, left in (fingerprint, 5), ("app.Item", 4), ("static app.Main.a", 6), ("app.Main", 0):
            self.assertEqual(self.checked(rules), left, rules)

    def test_they_apply_to_the_baseline_too_and_unused_ones_show(self):
        self.trace(profile({"cache": 500, "leak": 10}), name="base")
        self.trace(profile({"cache": 100, "leak": 60}))
        self.write("known", b"cache\nstale\n")
        result = self.json("check", "trace", "--baseline", "base", "--max-growth", "49", "--suppressions",
                           "known",
                           exit_code=2)
        self.assertEqual(pick(result["heaps"][0]["suppressions"], "name", "size"),
                         [("cache", 100), ("stale", 0)])
        self.assertEqual(pick(result["heaps"][0]["grown"], "stack", "growth"), [("leak", 50)])


class Junit(CheckTest):
    def test_each_check_is_a_case(self):
        self.trace(process(7, b"<a/b='c'>&\"\xef\xbf\xbf" + HOSTILE), profile({"f": 10}, {"f": 10}))
        self.assertEqual(self.code("--max-size", "5", "--max-growth", "0", "--junit", "out.xml"), 2)
        suite = ElementTree.parse(self.folder / "out.xml").find("testsuite")
        self.assertEqual([suite.get(key) for key in ("tests", "failures", "errors")], ["3", "1", "0"])
        self.assertEqual([[child.tag for child in case] for case in suite], [[], ["failure"], []])
        self.assertIn("<a/b='c'>&\"", suite[1][0].get("message"))

    def test_a_damaged_trace_is_an_error(self):
        done = self.heapsql("check", self.write("cut", cut_trace()), "--junit", "-")
        self.assertEqual(ElementTree.fromstring(done.stdout).find("testsuite").get("errors"), "1")

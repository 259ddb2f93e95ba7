"""Leaks planted in a real JVM and a real native program, found with no hint."""
import subprocess

from support import HEAPSQL, PATIENCE, PROJECT, scratch_folder
from support.reporting import ReportTest, pick


class RealTest(ReportTest):
    """`commands` make the traces, once, in the folder `made`."""

    @classmethod
    def setUpClass(cls):
        cls.made = scratch_folder(cls.addClassCleanup)
        for command in cls.commands:
            subprocess.run(command, cwd=cls.made, check=True, timeout=PATIENCE)

    def setUp(self):
        super().setUp()
        self.folder = self.made

    def assert_gate(self, base, fixed, leaking):
        for trace, code in (fixed, 0), (leaking, 2):
            self.json("check", trace, "--baseline", base, "--max-growth", "500k", exit_code=code)


class Java(RealTest):
    commands = [["javac", "-d", ".", PROJECT / "test/reports/Planted.java"], ["java", "-cp", ".", "Planted"]]

    def test_a_static_list(self):
        suspect = self.heap("report", "list.hprof")["suspects"][0]
        self.assertEqual(pick([suspect], "class_name", "instance_count", "held_by"),
                         [("Planted$Order", 5000, "static Planted.history")])
        self.assertIn("static Planted.history -> java.util.ArrayList.elementData",
                      self.heap("why", "list.hprof", "Order")["paths"][0]["path"])
        growth = self.heap("diff", "base.hprof", "list.hprof")
        self.assertEqual(pick(growth["rows"], "name", "count_growth")[0], ("Planted$Order", 5000))
        self.assertIn("static Planted.history", growth["new_paths"][0]["path"])
        self.assert_gate("base.hprof", "fixed.hprof", "list.hprof")

    def test_class_loaders(self):
        suspect = self.heap("report", "loaders.hprof")["suspects"][0]
        self.assertEqual(suspect["held_by"], "static Planted.hooks")
        self.assertIn("Planted$Plugin is loaded 40 times, by instances of java.net.URLClassLoader",
                      suspect["summary"])
        self.assertIn("static Planted.hooks",
                      self.heap("why", "loaders.hprof", "URLClassLoader")["paths"][0]["path"])
        growth = self.heap("diff", "base.hprof", "loaders.hprof")
        self.assertIn("Planted$Plugin", growth["rows"][0]["name"])
        self.assertIn("static Planted.hooks", growth["grown"][0]["path"])
        self.assert_gate("base.hprof", "fixed.hprof", "loaders.hprof")


class Native(RealTest):
    commands = [["cc", "-g", "-o", "server", PROJECT / "examples/leaks/server.c"],
                [HEAPSQL, "record", "-o", "base", "./server", "--fixed"],
                [HEAPSQL, "record", "-o", "fixed", "./server", "--fixed"],
                [HEAPSQL, "record", "-o", "leak", "./server"]]

    def test_a_forgotten_session(self):
        stack = r"^new_buffer \(server.c:\d+\) <- open_session \(server.c:\d+\) <- handle_request "
        self.assertRegex(self.heap("report", "leak")["suspects"][0]["stack"], stack)
        self.assertRegex(self.heap("why", "leak", "handle_request")["stacks"][0]["stack"], stack)
        self.assertRegex(self.heap("diff", "base", "leak")["grown"][0]["stack"], stack)
        self.assertEqual(self.heap("diff", "base", "leak", "--skip", "new_buffer")["rows"][0]["name"],
                         "open_session")
        self.assert_gate("base", "fixed", "leak")


class Growth(RealTest):
    commands = [["java", PROJECT / "test/reports/Growing.java"]]

    def test_each_leak_is_one_finding_with_all_that_it_holds(self):
        heap = self.heap("diff", "before.hprof", "after.hprof", "-n", "4")
        self.assertEqual(pick(heap["grown"][:3], "held_by"),
                         ["Growing$Service.byId", "static Growing.PLAIN", "Growing$Session.log"])
        self.assertIn("2,000 new Growing$Shared, with no single owner", heap["grown"][3]["summary"])
        for finding, each in zip(heap["grown"], (4 * 416 + 32 + 32 + 16 + 8, 1016 + 5, 616 + 5, 320 + 16)):
            self.assertAlmostEqual(finding["growth"] / 2000, each, delta=5)
        self.assertGreater(sum(pick(heap["grown"], "growth")), 0.98 * heap["growth"])
        self.assertIn(("Growing$Order", 2000 * (4 * 416 + 32)),
                      pick(heap["rows"], "name", "added_retained_size")[:2])

    def test_check_lists_the_findings_that_are_not_suppressed(self):
        gate = "check", "after.hprof", "--baseline", "before.hprof", "--max-growth", "1M"
        first, second, *_ = self.json(*gate, exit_code=2)["heaps"][0]["grown"]
        rules = self.write("rules", first["fingerprint"].encode())
        heap = self.json(*gate, "--suppressions", rules, exit_code=2)["heaps"][0]
        self.assertEqual(heap["grown"][0], second)

"""heapsql batch REPORT: a report command over many traces."""
import csv
import io
import json
from xml.etree import ElementTree

from support import cut_trace
from support.reporting import MIB, ReportTest, pick, profile

BUDGET = ("batch", "check", "--max-size", "2MB")


class BatchReportTest(ReportTest):
    def setUp(self):
        super().setUp()
        (self.folder / "all/inner").mkdir(parents=True)
        self.write("all/.hidden", b"")
        self.small = self.trace(profile({"main;small": MIB}), name="all/a")
        self.large = self.trace(profile({"main;large": 3 * MIB}), name="all/b")

    def test_json_is_one_array_of_what_single_runs_give(self):
        for command, *rest in (["report"], ["top", "--by=stack"], ["why", "main"], ["check"]):
            singles = [{"trace": path, **self.json(command, path, *rest)}
                       for path in (self.small, self.large)]
            for jobs in "-j1", "-j2":
                self.assertEqual(self.json("batch", jobs, command, *rest, "all"), singles)

    def test_text_and_markdown_name_each_trace(self):
        for name, heading in ("table", "==> {} <==\n\n"), ("markdown", "# {}\n\n"):
            parts = [heading.format(path) + self.output("top", "--format", name, path)
                     for path in (self.large, self.small)]
            self.assertEqual(self.output("batch", "top", "--format", name, self.large, self.small),
                             "\n".join(parts))

    def test_rows_make_one_table(self):
        rows = list(csv.DictReader(io.StringIO(self.output("batch", "top", "-n1", "--format=csv", "all/"))))
        self.assertEqual(pick(rows, "trace", "name", "size"),
                         [(self.small, "small", str(MIB)), (self.large, "large", str(3 * MIB))])
        self.assertIn("libc.malloc", rows[0]["dump"])
        lines = self.heapsql(*BUDGET, "--format=ndjson", "all").stdout.splitlines()
        rows = [row for row in map(json.loads, lines) if row["check"] == "max-size"]
        self.assertEqual(pick(rows, "trace", "status"), [(self.small, "pass"), (self.large, "fail")])

    def test_the_exit_code_is_the_worst(self):
        self.write("cut", cut_trace())
        for paths, code in (([self.small], 0), ([self.large, self.small], 2), (["cut", self.large], 3),
                            (["cut", "missing", self.large], 1)):
            self.assertEqual(self.heapsql(*BUDGET, *paths).returncode, code)
        for flags, code in ([], 0), (["--strict"], 3):
            self.assertEqual(self.heapsql("batch", "top", *flags, "cut", self.small).returncode, code)

    def test_a_trace_that_fails_is_in_the_json_and_the_junit_report(self):
        paths = ["<'missing\">", self.small, self.large]
        results = self.json(*BUDGET, "--junit", "junit.xml", *paths, exit_code=1)
        self.assertEqual([(result["trace"], "error" in result) for result in results],
                         list(zip(paths, [True, False, False])))
        suites = [suite.attrib for suite in ElementTree.parse(self.folder / "junit.xml").getroot()]
        self.assertEqual(pick(suites, "name", "errors", "failures"),
                         [(f"heapsql check {path}", *counts)
                          for path, counts in zip(paths, ["10", "00", "01"])])

    def test_a_report_that_cannot_be_made_names_its_trace(self):
        done = self.heapsql("batch", "why", "large", "all")
        self.assertEqual(done.returncode, 1)
        self.assertIn(b"==> all/b <==", done.stdout)
        self.assertRegex(done.stderr.decode(), r"(?s)\Aheapsql: all/a: no class.*1 of 2 traces failed\n\Z")

    def test_each_trace_is_compared_with_the_baseline(self):
        results = self.json("batch", "check", "--baseline", self.small, "--max-growth=1MB", "all",
                            exit_code=2)
        self.assertEqual(pick(results, "status"), ["pass", "fail"])
        result, = self.json("batch", "diff", "--baseline", self.small, self.large)
        self.assertEqual(result, {"trace": self.large, **self.json("diff", self.small, self.large)})

    def test_the_junit_report_does_not_replace_a_trace(self):
        self.assertEqual(self.heapsql(*BUDGET, "--force", "--junit", self.small, "all").returncode, 1)
        self.assertEqual(self.heap("top", self.small)["size"], MIB)

    def test_with_sql_a_reports_name_is_a_trace(self):
        self.trace(profile({"main": 1}), name="top")
        self.assertEqual(self.output("batch", "-Q", "SELECT 1 AS a", "top"), '"trace","a"\n"top",1\n')

    def test_wrong_usage(self):
        for arguments, cause in ((["top"], "no trace"), (["why", "main"], "no trace"),
                                 (["top", "-"], "from files"), (["top", "all/inner"], "has no files"),
                                 (["top", "-n0", "all"], "--limit"),
                                 (["top", "--max-size=1", "all"], "does not apply to top"),
                                 (["-Q", "SELECT 1", "--by=class", "trace"], "does not apply"),
                                 (["report", "--html=page", "all"], "not a flag")):
            self.assert_refused(["batch", *arguments], cause)

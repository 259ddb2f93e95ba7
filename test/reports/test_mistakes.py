"""What the reports say when the trace, or the command, is not what the user meant."""
from support.reporting import ReportTest, graph, pick, profile


class Mistakes(ReportTest):
    def test_a_forgotten_output_name_does_not_cost_a_trace(self):
        self.trace(profile({"f": 1}, {"f": 2}))
        self.trace(profile({"f": 1}), name="other")
        content = (self.folder / "other").read_bytes()
        for line in "diff --html other trace", "check trace --junit other", "convert collapsed trace other":
            self.assertIn("other: is a trace", self.refusal(*line.split()))
        self.assertEqual((self.folder / "other").read_bytes(), content)
        for _ in range(2):
            self.assertEqual(self.output("diff", "trace", "--html", "page.html"), "")

    def test_a_profile_with_no_samples_is_told_from_no_profile(self):
        notes = self.json("check", self.trace(profile({})), "--max-size", "1G")["notes"]
        self.assertIn("no allocation was sampled", notes[0]["summary"])

    def test_a_dump_without_roots_is_not_passed_off_as_garbage(self):
        whole = graph({"a": ("A", 2, 10)})
        rootless = whole.replace("roots { root_type: ROOT_STICKY_CLASS object_ids: 1 }", "")
        for text, kinds in (whole, []), (rootless, ["no_roots"]):
            self.assertEqual(pick(self.json("why", self.trace(text), "A")["notes"], "kind"), kinds)

    def test_a_baseline_dump_that_is_not_there_is_named(self):
        self.trace(profile({"f": 1}, {"f": 2}))
        self.assertIn("a dump 9", self.refusal("diff", "trace", "--baseline-dump", "9"))
        result = self.json("check", "trace", "--max-growth", "1", "--baseline-dump", "9", exit_code=3)
        self.assertIn("a dump 9", result["checks"][-1]["summary"])

    def test_suppressions_take_names_and_fingerprints_as_reports_print_them(self):
        self.trace(profile({"main;shop::Cache::put(int)": 5, "main;shop::use(shop::Cache::Key)": 3}))
        fingerprint = self.heap("top", "trace", "--by", "stack")["rows"][0]["fingerprint"]
        for rule in "Cache::*", "Cache::put", f"[{fingerprint}]":
            heap = self.heap("check", "trace", "--suppressions", self.write("rules", rule.encode()))
            self.assertEqual(pick(heap["suppressions"], "size"), [5], rule)

    def test_bytes_inside_the_standard_library_come_with_a_way_past_it(self):
        self.trace(profile({"main;fill;void std::vector<int>::grow<int>(int)": 5, "main;other": 5}))
        self.assertIn("--skip 'std::*'", self.notes("trace")["standard_library"])
        self.assertNotIn("standard_library", self.notes("trace", "--skip", "std::*"))

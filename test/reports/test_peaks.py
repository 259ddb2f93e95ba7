"""What is freed before the end still counts: peaks in report, top, diff and check."""
from xml.etree import ElementTree

from support.reporting import MIB, ReportTest, graph, pick, process, profile

POOL = "ld-linux.so.2!call_init;libstdc++.so.6!"


def freed_at_exit(size, left=0):
    return profile({"main;grow": size, POOL: 72704}, {"main;leak": left, POOL: 72704}, peaks=[0])


class Reports(ReportTest):
    def moments(self, command, *rest):
        return pick(self.json(command, "trace", *rest)["heaps"], "dump", "size")

    def test_the_peak_leads_when_the_end_is_far_below_it(self):
        self.trace(freed_at_exit(30 * MIB))
        self.assertEqual(self.moments("report"), [(None, 30 * MIB + 72704)])
        self.assertEqual(self.heap("report", "trace")["suspects"][0]["function"], "grow")
        self.assertEqual(self.heap("top", "trace")["rows"][0]["name"], "grow")
        self.assertEqual(pick(self.heap("why", "trace", "grow")["stacks"], "size"), [30 * MIB])

    def test_a_leak_at_the_end_follows_it(self):
        self.trace(freed_at_exit(30 * MIB, left=5 * MIB))
        self.assertEqual(self.moments("report"), [(None, 30 * MIB + 72704), (1, 5 * MIB + 72704)])
        self.assertEqual(self.moments("top"), [(1, 5 * MIB + 72704)])
        self.assertIn("--dump peak", self.heap("top", "trace")["summary"])

    def test_the_end_leads_when_it_is_near_the_peak(self):
        self.trace(freed_at_exit(30 * MIB, left=20 * MIB))
        self.assertEqual(self.moments("report"), [(1, 20 * MIB + 72704)])

    def test_added_peaks_have_no_number_and_are_not_a_first_dump(self):
        self.trace(profile({"f": 50}, {"f": 10}, {"f": 90}, {"f": 60}, peaks=[0, 2]))
        for dump, size in ("1", 10), ("2", 60), ("-2", 10), ("peak", 90):
            self.assertEqual(self.heap("top", "trace", "--dump", dump)["size"], size)
        heap = self.heap("report", "trace")
        self.assertEqual((heap["dump_count"], pick(heap["timeline"], "size")), (2, [10, 60]))
        self.assertEqual(pick(heap["suspects"], "growth", "summary"),
                         [(50, "It grew from 10 B, in 1 of 1 interval.")])

    def test_convert_takes_a_peak_only_when_asked(self):
        self.trace(profile({"f": 50}, {"f": 10}, {"f": 90}, {"f": 60}, peaks=[0, 2]))
        for flags, size in ([], 60), (["--dump", "peak"], 90), (["--dump", "1"], 10), (["--dump", "-2"], 10):
            self.assertEqual(self.output("convert", "collapsed", "trace", *flags), f"f {size}\n")
        self.heapsql("convert", "profile", "trace", "--output-dir", "out")
        self.assertEqual(len(list((self.folder / "out").iterdir())), 2)

    def test_the_peak_of_heap_dumps(self):
        self.trace(*(graph({"a": ("A", count, 10)}, second=second)
                     for second, count in enumerate((1, 9, 2), 1)))
        self.assertEqual(self.moments("top", "--dump", "peak"), [(2, 90)])
        self.assertRegex(self.output("convert", "collapsed", "trace", "--dump", "peak"), ";A 90\n")

    def test_the_runtime_s_own_memory_comes_last(self):
        self.trace(profile({POOL: 72704, "main;libc.so.6!puts;libc.so.6!_IO_file_doallocate": 4096,
                            "main;leak": 100}))
        self.assertEqual(pick(self.heap("report", "trace")["suspects"], "size"), [100, 72704, 4096])

    def test_diff_compares_peak_with_peak(self):
        self.trace(freed_at_exit(MIB), name="base")
        self.trace(freed_at_exit(30 * MIB))
        self.assertEqual(pick(self.heap("diff", "base", "trace")["rows"], "name", "growth"),
                         [("grow", 29 * MIB)])

    def test_resident_memory_that_the_peak_explains_is_no_custom_allocator(self):
        rss = f"packet {{ timestamp: 1 process_stats {{ processes {{ pid: 7 vm_rss_kb: {200 << 10} }} }} }}"
        for peak, is_noted in (150 * MIB, False), (MIB, True):
            self.trace(rss, freed_at_exit(peak))
            self.assertEqual("custom_allocator" in self.notes("trace", "--dump", "-1"), is_noted)


class Gate(ReportTest):
    def value(self, *flags):
        done = self.heapsql("check", "trace", *flags, "--format", "json")
        return self.json("check", "trace", *flags, exit_code=done.returncode)["checks"][-1]["value"]

    def test_size_is_judged_at_the_peak_unless_a_dump_is_named(self):
        self.trace(profile({"f": 5}, {"f": 900}, {"f": 1}))
        for flags, size in ([], 900), (["--dump", "peak"], 900), (["--dump", "-1"], 1), (["--dump", "1"], 5):
            self.assertEqual(self.value("--max-size", "100", *flags), size, flags)
        self.json("check", "trace", "--max-size", "899", exit_code=2)

    def test_growth_is_the_worse_of_peak_and_end(self):
        self.trace(profile({"f": 1000}, {"f": 10}, peaks=[0]), name="base")
        growth = "--baseline", "base", "--max-growth", "0"
        for peak, end, worse in (1500, 20, 500), (1001, 700, 690):
            self.trace(profile({"f": peak}, {"f": end}, peaks=[0]))
            values = [self.value(*growth, *dump) for dump in ([], ["--dump", "peak"], ["--dump", "-1"])]
            self.assertEqual(values, [worse, peak - 1000, end - 10])

    def test_a_peak_before_the_first_dump_is_no_growth(self):
        self.trace(profile({"f": 900}, {"f": 10}, {"f": 40}, {"f": 20}, peaks=[0]))
        self.assertEqual(self.value("--max-growth", "0"), 30)

    def test_a_suppressed_peak_does_not_hide_another(self):
        self.trace(profile({"known": 900}, {"leak": 500}, {"leak": 1}))
        rules = "--suppressions", self.write("rules", b"known\n")
        self.assertEqual(self.value("--max-size", "1", *rules), 500)
        self.assertEqual(self.value("--baseline", "trace", "--max-growth", "0", *rules), 0)

    def programs(self, name, sizes):
        self.trace(*(process(pid, path) + profile({"f": size}, pid=pid, sequence=pid)
                     for pid, (path, size) in enumerate(sizes.items(), len(name))), name=name)

    def test_a_program_is_paired_whatever_its_folder(self):
        self.programs("base", {"/one/app": 500, "sh": 10})
        self.programs("trace", {"/two/app": 501, "sh": 12})
        checks = self.json("check", "trace", "--baseline", "base", "--max-growth", "2")["checks"]
        self.assertEqual(pick(checks[1:], "value"), [1, 2])

    def test_a_new_program_is_not_paired_with_another(self):
        self.programs("base", {"app": 500})
        self.programs("trace", {"app": 500, "helper": 400})
        self.assertEqual(self.value("--baseline", "base", "--max-growth", "0"), 400)

    def test_junit_names_are_the_same_in_every_run(self):
        self.programs("trace", {"/a/app": 9, "/b/app": 5, "sh": 0})
        cases = ElementTree.fromstring(self.output("check", "trace", "--max-size", "9", "--junit", "-"))
        self.assertEqual([case.get("name") for case in cases.iter("testcase")][1:],
                         [f"max-size: Heap libc.malloc of {name}" for name in ("app", "app #2", "sh")])

    def test_a_gap_in_the_recording_is_named(self):
        self.trace(profile({"f": 1}), 'packet { recording_gap { description: "tool is static." } }')
        checks = self.json("check", "trace", "--max-size", "1G", exit_code=3)["checks"]
        self.assertIn("tool is static", checks[0]["summary"])

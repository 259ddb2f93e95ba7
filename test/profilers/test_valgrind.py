"""The profiles of massif, beside ms_print, and those of DHAT, beside its own summary."""
import json
import re

from profiled import ShopTest, numbers
from support.profilers import DHAT, MASSIF, MASSIF_HEADER, massif_snapshot
from support.reporting import pick

ONE_STACK = "n1: {0} (heap allocation functions)\n n0: {0} 0x1: {1} (app.c:1)\n"


class ValgrindTest(ShopTest):
    def record(self, tool, rounds, *options):
        self.summary = self.tool("valgrind", f"--tool={tool}", f"--{tool}-out-file={rounds}", *options,
                                 self.shop, str(rounds))
        return str(rounds)


class Massif(ValgrindTest):
    def assert_equals_ms_print(self, name):
        text = self.tool("ms_print", name)
        table = [[int(cell.replace(",", "")) for cell in row.split()]
                 for row in re.findall(r"^ *\d+(?: +[\d,]+){5}$", text, re.M)]
        self.assertEqual(self.rows(name, "SELECT value FROM counter"),
                         [(value,) for row in table for value in row[3:]])
        heap = self.heap("report", name)
        self.assertEqual((heap["peak_size"], heap["last_size"]),
                         (table[numbers(r"(\d+) \(peak\)", text)[0]][3], table[-1][3]))
        return text

    def test_figures_equal_those_of_ms_print(self):
        name = self.record("massif", 2)
        printed = self.assert_equals_ms_print(name)
        top = self.top(name)
        self.assertEqual(list(top)[:3], ["sort_stock", "keep_picture", "keep_order"])
        for function in list(top)[:3]:
            self.assertRegex(printed, rf"(?m)^->[\d.]+% \({top[function]:,}B\) 0x\w+: {function} ")
        self.json("check", name, "--max-size=2M", exit_code=2)
        self.json("check", name, "--max-size=2M", "--dump=-1")

    def test_stacks_and_pages(self):
        self.assert_equals_ms_print(self.record("massif", 2, "--stacks=yes", "--time-unit=B"))
        self.assertEqual(self.rows("2", "SELECT heap, max(seconds), peak_size > 0 FROM heap_dump GROUP BY 1"),
                         [("massif", None, 1), ("massif.stacks", None, 1)])
        self.assert_equals_ms_print(self.record("massif", 1, "--pages-as-heap=yes"))
        self.assertEqual(self.heap("report", "1")["heap"], "massif.pages")

    def test_the_gate(self):
        self.assert_gate_tells(self.record("massif", 1), self.record("massif", 12), "keep_picture")

    def test_a_tree_keeps_all_its_bytes(self):
        self.assertEqual(self.output("convert", "collapsed", self.write("p", MASSIF)).splitlines(),
                         ["main;load(int) 600", "load(int) 100", "[app] 290",
                          "[below massif's threshold] 10"])

    def test_a_snapshot_without_a_tree_keeps_its_size(self):
        self.assertEqual(self.rows(self.write("p", MASSIF), "SELECT ts, seconds, size FROM heap_dump"),
                         [(5000000, 0, 1000), (9000000, 0.004, 400)])
        self.assertEqual(self.top("p", "--dump=-1"), {"[no stacks in this snapshot]": 400})
        self.assertIn("--detailed-freq=1", self.notes("p")["few_stacks"])
        self.assertIn("only what is live", self.refusal("convert", "collapsed", "p", "--total"))
        self.assertIn("use DHAT", self.refusal("top", "p", "--total"))

    def test_a_peak_without_a_tree_is_judged_and_the_largest_tree_is_shown(self):
        for name, size in ("before", 100), ("after", 300):
            self.write(name, MASSIF_HEADER + massif_snapshot(0, 1, size, ONE_STACK.format(size, "load"))
                       + massif_snapshot(1, 2, 900) + massif_snapshot(2, 3, 500))
        self.json("check", "after", "--max-size=899", exit_code=2)
        self.assertEqual(self.top("after"), {"load": 300})
        grown = self.heap("diff", "before", "after")["grown"]
        self.assertEqual([(row["stack"], row["growth"]) for row in grown], [("load (app.c:1)", 200)])

    def test_a_spike_does_not_hide_what_grew_by_the_end(self):
        for name, size in ("before", 1 << 20), ("after", 2 << 20):
            self.write(name, MASSIF_HEADER + massif_snapshot(0, 1, 9 << 20, ONE_STACK.format(9 << 20, "sort"))
                       + massif_snapshot(1, 2, size, ONE_STACK.format(size, "keep"))
                       + massif_snapshot(2, 3, 2 * size))
        peak, end = self.json("diff", "before", "after")["heaps"]
        self.assertIn("At the end it went from 2.0 MiB to 4.0 MiB.", peak["trend"])
        self.assertEqual(pick(end["grown"], "stack", "growth"), [("keep (app.c:1)", 1 << 20)])
        self.assertEqual([heap["size"] for heap in self.json("report", "after")["heaps"]], [9 << 20, 2 << 20])

    def test_the_pid_in_a_name_tells_forked_processes(self):
        paths = [self.write(f"massif.out.{pid}", MASSIF_HEADER + massif_snapshot(0, 1, pid))
                 for pid in (7, 8)]
        self.assertEqual([self.heap("top", *paths, "--process", pid)["size"] for pid in "78"], [7, 8])

    def test_inlined_functions_of_the_libraries_are_told_by_their_files(self):
        def profile(*frames):
            tree = "".join(f"{' ' * depth}n{int(depth < len(frames))}: 9 0x{depth}: {frame}\n"
                           for depth, frame in enumerate(frames, 1))
            return self.write("p", MASSIF_HEADER + massif_snapshot(0, 1, 9, "n1: 9 (heap)\n" + tree))

        profile("_M_create_storage (stl_vector.h:395)", "vector<int> (stl_vector.h:552)", "fill (app.h:1)",
                "main (app.cc:2)")
        self.assertEqual(self.top("p"), {"_M_create_storage": 9})
        self.assertEqual(self.top("p", "--skip=std::*"), {"fill": 9})
        self.assertEqual(self.heap("top", "p", "--skip=std::*", "--by=stack")["rows"][0]["stack"],
                         "fill (app.h:1) <- main (app.cc:2)")
        profile("do_alloc<alloc::alloc::Global> (src/raw/alloc.rs:19)", "draw (src/map.rs:3)")
        self.assertEqual(self.top("p"), {"draw": 9})

    def test_a_damaged_tree_costs_only_its_stacks(self):
        for old, new in (b"n0: 600", b"n0: 701"), (b"n3:", b"n4:"), (b"n3: 1000", b"n3: 1001"):
            self.assertEqual(self.damage(MASSIF.replace(old, new)), ["text_line_skipped"])
            self.assertEqual(self.rows("damaged", "SELECT size FROM heap_dump"), [(1000,), (400,)])
        self.assertEqual(self.damage(MASSIF.replace(b"snapshot=2", b"snapshot=x")), ["text_line_skipped"])

    def test_what_is_refused(self):
        self.tool("valgrind", "--xtree-memory=full", "--xtree-memory-file=tree.ms", self.shop, "0")
        self.assertIn("--xtree-memory", self.refusal("report", "tree.ms"))
        self.write("p", MASSIF_HEADER + massif_snapshot(0, 0, 1, "n1: 1 f\n" * 2001 + "n0: 1 f\n"))
        self.assertIn("more than 2000 frames", self.refusal("report", "p"))


class Dhat(ValgrindTest):
    def test_figures_equal_its_summary(self):
        name = self.record("dhat", 2)
        for moment, flag, keys in (("Total", "--total", ("total_size", "total_count")),
                                   ("At t-gmax", "--dump=peak", ("size", "count")),
                                   ("At t-end", "--dump=-1", ("size", "count"))):
            heap = self.heap("top", name, flag)
            self.assertEqual([heap[key] for key in keys],
                             numbers(rf"{moment}: +([\d,]+) bytes in ([\d,]+) blocks", self.summary))
        self.assertEqual(self.top(name), {"keep_picture": 1 << 20, "keep_order": 400000})
        self.assertEqual(next(iter(self.top(name, "--dump=peak").items())), ("sort_stock", 4 << 20))
        self.assertEqual(self.top(name, "--total")["read_request"], 600000)
        self.assertEqual(self.heap("report", name)["pid"], numbers(r"^==(\d+)==", self.summary)[0])
        self.assertEqual(self.rows(name, """SELECT sum(value) FROM aggregate_sample
            JOIN aggregate_profile AS p ON p.id = aggregate_profile_id
            WHERE sample_type_type = 'written_bytes'"""),
                         [tuple(numbers(r"Writes: +([\d,]+)", self.summary))])

    def test_the_gate(self):
        self.assert_gate_tells(self.record("dhat", 1), self.record("dhat", 12), "keep_picture")

    def test_copies_are_no_heap(self):
        name = self.record("dhat", 1, "--mode=copy")
        heap = self.heap("report", name)
        self.assertEqual((heap["heap"], heap["is_live"], heap["size"]),
                         ("copied_bytes", False, numbers(r"Total: +([\d,]+) bytes", self.summary)[0]))
        self.json("check", name, "--max-size=1M", exit_code=3)
        stacks = self.output("convert", "collapsed", name).splitlines()
        self.assertEqual(sum(int(line.split()[-1]) for line in stacks), heap["size"])

    def test_the_profiles_of_rust(self):
        profile = {**json.loads(DHAT), "mode": "rust-heap", "tu": "µs", "bkacc": False,
                   "ftbl": ["[root]", "0x1: alloc::alloc::alloc (alloc/src/alloc.rs:9:5)",
                            "0x2: shop::load (src/main.rs:10:7)", "0x3: main (???:0:0)"]}
        self.write("p", json.dumps(profile, indent=0, ensure_ascii=False).encode())
        self.assertEqual(self.heap("top", "p", "--by=stack")["rows"][0]["stack"],
                         "shop::load (main.rs:10) <- main")
        self.assertEqual(self.rows("p", "SELECT ts FROM heap_dump"), [(400000,), (900000,)])
        self.write("p", json.dumps({**profile, "mode": "rust-ad-hoc", "bklt": False}).encode())
        self.assertEqual(self.rows("p", "SELECT heap, size FROM heap_dump"), [("events", 4), ("units", 1300)])

    def test_inlined_allocators_are_skipped(self):
        for frame in b"allocate (new_allocator.h:137)", b"try_allocate_in<alloc::alloc::Global> (mod.rs:464)":
            self.write("p", DHAT.replace(b"malloc (in /lib/vgpreload_dhat-amd64-linux.so)", frame))
            self.assertEqual(self.top("p"), {"load": 200})

    def test_a_cut_costs_the_names_first(self):
        self.assertEqual(self.damage(DHAT[:DHAT.index(b"0x401020")]), ["truncated_input"])
        self.assertEqual(self.rows("damaged", "SELECT size FROM heap_dump"), [(1100,), (200,)])

    def test_damage_and_other_versions(self):
        for old, new in (b"[1,3]", b"[1,4]"), (b'"eb":200', b'"eb":-200'), (b'"eb":200,', b""):
            self.assertEqual(self.damage(DHAT.replace(old, new)), ["damaged_input"])
        self.write("p", DHAT.replace(b'Version":2', b'Version":1'))
        self.assertIn("file version 1", self.refusal("report", "p"))
        self.assertIn('"mode"', self.refusal("report", self.write("p", DHAT.replace(b'"heap"', b'"other"'))))

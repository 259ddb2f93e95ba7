"""heaptrack's recordings, beside heaptrack_print."""
import collections
import gzip
import random
import re
import subprocess

from profiled import ShopTest, numbers
from support.archives import tar_of
from support.profilers import HEAPTRACK


class Heaptrack(ShopTest):
    def record(self, name, *arguments):
        self.tool("heaptrack", "-o", name, self.shop, *arguments)
        return next(self.folder.glob(f"{name}.*")).name

    def printed(self, name, cost):
        """The cost of each function of the program, and under None that of all."""
        self.tool("heaptrack_print", "--disable-builtin-suppressions", "--merge-backtraces=0", "-F", "stacks",
                  "--flamegraph-cost-type", cost, name)
        costs = collections.Counter()
        for line in (self.folder / "stacks").read_text().splitlines():
            stack, amount = line.rsplit(" ", 1)
            costs[None] += int(amount)
            for function in re.findall(r"\b((?:keep|read|sort)_\w+) \(shop", stack):
                costs[function] += int(amount)
        return +costs

    def test_a_program_that_did_not_exit_passes_no_check(self):
        killed = HEAPTRACK.replace(b"R 11\n", b"R 11\n+ 0\n")
        self.assertEqual(self.damage(killed), ["truncated_input"])
        self.json("check", "damaged", "--max-size=1G", exit_code=3)
        empty = self.write("p", b"\n# strings: 0\n# ips: 0\n")
        self.assertIn("an empty heaptrack recording", self.refusal("check", empty))

    def test_figures_equal_those_of_heaptrack_print(self):
        name = self.record("run", "3", "15")
        for cost, key, flags in (("leaked", "size", ["--dump=-1"]), ("peak", "size", ["--dump=peak"]),
                                 ("allocations", "count", ["--total"]),
                                 ("temporary", "count", ["--heap=heaptrack.temporary"])):
            with self.subTest(cost):
                expected, top = self.printed(name, cost), self.top(name, *flags, key=key)
                self.assertEqual(sum(top.values()), expected.pop(None))
                self.assertEqual({function: top[function] for function in expected}, expected)
                self.assertGreaterEqual(len(expected), 2)
        self.assertEqual(self.top(name, "--heap=heaptrack.temporary", key="count")["read_request"], 3000)
        self.assertEqual(numbers(r"^temporary memory allocations: (\d+)", self.tool("heaptrack_print", name)),
                         [self.json("report", name)["heaps"][-1]["total_count"]])

    def test_the_gate(self):
        short = self.record("short", "1")
        self.assert_gate_tells(short, self.record("long", "12"), "keep_picture")
        self.json("check", short, "--max-size=1M", exit_code=2)
        self.json("check", short, "--max-size=1M", "--dump=-1")

    def test_a_raw_recording_is_refused_with_advice(self):
        self.tool("heaptrack", "--raw", "-o", "run", self.shop, "1")
        self.assertIn("heaptrack --interpret", self.refusal("report", next(self.folder.glob("run.*")).name))

    def test_each_compression_and_file_version(self):
        older = re.sub(rb"(?m)^s \w+ ", b"s ", HEAPTRACK)
        for data in (HEAPTRACK, gzip.compress(HEAPTRACK), subprocess.check_output(["zstd"], input=HEAPTRACK),
                     older.replace(b"v 10400 3", b"v 10100 2"), older.replace(b"v 10400 3", b"v 10200")):
            self.assertEqual(self.output("convert", "collapsed", self.write("p", data)),
                             "main;[app] 16\nmain;parse;load 100\n")
        for version in b"v 20000 4", b"v 100":
            self.assertIn("reads 1 to 3", self.refusal("report", self.write("p", version + HEAPTRACK[9:])))

    def test_the_process(self):
        self.write("p", HEAPTRACK.replace(b"--fast", b"-c one\ntwo\n+ 1").replace(b"s 8", b"A\ns 8"))
        self.assertEqual(self.rows("p", "SELECT name, cmdline FROM process WHERE name NOT NULL"),
                         [("./app", "./app -c one\ntwo\n+ 1")])
        self.assertIn("late_start", self.notes("p"))
        self.json("check", "p")

    def test_what_is_resident_is_not_put_down_to_another_allocator(self):
        self.write("p", HEAPTRACK.replace(b"R 1", b"R 1000"))
        self.assertNotIn("custom_allocator", self.notes("p"))

    def test_counters_of_several_recordings_are_in_time_order(self):
        self.write("p", tar_of({"a": HEAPTRACK, "b": HEAPTRACK}))
        self.assertEqual(self.rows("p", "SELECT name, value FROM counter JOIN process_counter_track AS t"
                                        " ON t.id = track_id WHERE ts = 10000000"),
                         [("heaptrack.live", 116), ("mem.rss", 65536)] * 2)

    def test_every_dump_of_a_long_run_has_what_was_live_then(self):
        choices = random.Random(1)
        sizes = range(1, 41)
        lines = ["v 10400 3", "X app", "I 1000 1"]
        for size in sizes:
            lines += [f"i {size:x} 0", f"t {size:x} 0", f"a {size:x} {size:x}"]
        blocks, live_at, peak = [], {}, []
        for time in range(1, 1001):
            for _ in range(choices.randrange(8)):
                if blocks and choices.random() < time / 1000:
                    lines.append(f"- {blocks.pop(choices.randrange(len(blocks))) - 1:x}")
                else:
                    blocks.append(choices.choice(sizes))
                    lines.append(f"+ {blocks[-1] - 1:x}")
                    peak = max(peak, list(blocks), key=sum)
            lines.append(f"c {time:x}")
            live_at[time] = collections.Counter(blocks)
        self.write("p", "\n".join([*lines, "# ips: 40", ""]).encode())
        dumps = collections.defaultdict(collections.Counter)
        for dump, ts, size, count in self.rows("p", """
                SELECT dump, d.ts, rel_pc, sum(a.count) FROM heap_dump AS d
                JOIN heap_profile_allocation AS a ON heap_name = heap AND a.ts <= d.ts
                JOIN stack_profile_callsite AS c ON c.id = callsite_id
                JOIN stack_profile_frame AS f ON f.id = frame_id
                WHERE is_live GROUP BY 1, 2, 3"""):
            dumps[dump and ts // 10 ** 6][size] = count
        self.assertEqual(+dumps.pop(None), collections.Counter(peak))
        self.assertTrue(32 <= len(dumps) <= 64 and 1000 in dumps)
        self.assertEqual({time: +live for time, live in dumps.items()},
                         {time: live_at[time] for time in dumps})

    def test_damage(self):
        for old, new in ((b"+ 0", b"+ 9"), (b"+ 0", b"- 0"), (b"t 3 1", b"t 3 3"), (b"a 10 3", b"a 10 4"),
                         (b"s 4 main", b"s 5 main"), (b"c 14", b"c 1"), (b"# strings: 5", b"# strings: 6"),
                         (b"# ips: 3\n", b"# ips: 3\n" + HEAPTRACK)):
            with self.subTest(new):
                self.assertEqual(self.damage(HEAPTRACK.replace(old, new)), ["text_line_skipped"])
                self.json("check", "damaged", exit_code=3)

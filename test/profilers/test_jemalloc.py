"""jemalloc's heap profiles, beside jeprof."""
import os
import re
import shutil

from profiled import ShopTest, build_shop, numbers
from support.profilers import JEMALLOC


class Jemalloc(ShopTest):
    def record(self, rounds=3, options="", preload="libjemalloc.so.2"):
        """Gives the dumps of ./shop in their order."""
        if not (self.folder / "shop").exists():
            shutil.copy(self.shop, self.folder)
        self.tool("./shop", str(rounds), LD_PRELOAD=preload,
                  MALLOC_CONF=f"prof:true,lg_prof_sample:12{options}")
        return sorted(path.name for path in self.folder.glob("jeprof.*.heap"))

    def jeprof(self, dump, *flags):
        text = self.tool("jeprof", "--text", "--show_bytes", *flags, "shop", dump)
        cumulative = {name: int(size) for size, name in re.findall(r"% +(\d+) +[\d.]+% (\w+)$", text, re.M)}
        return numbers(r"^Total: (\d+)", text)[0], cumulative

    def test_sizes_equal_those_of_jeprof(self):
        dump = self.record(options=",prof_accum:true")[-1]
        heap = self.heap("report", dump)
        total, functions = self.jeprof(dump)
        self.assertEqual((heap["size"], heap["count"], heap["total_size"], heap["total_count"]),
                         (total, *(self.jeprof(dump, f"--{measure}")[0]
                                   for measure in ("inuse_objects", "alloc_space", "alloc_objects"))))
        self.assertEqual(heap["process_name"], str(self.folder / "shop"))
        top = self.top(dump)
        self.assertEqual(list(top)[:2], ["keep_picture", "keep_order"])
        for name in "keep_picture", "keep_order":
            self.assertAlmostEqual(top[name], functions[name], delta=1)

    def test_the_gate(self):
        dumps = self.record(5)
        self.assert_gate_tells(dumps[0], dumps[-1], "keep_picture")

    def test_the_dumps_of_one_process_are_a_timeline(self):
        dumps = self.record(4)
        heap, = self.json("report", *dumps)["heaps"]
        self.assertEqual([dump["size"] for dump in heap["timeline"]],
                         [self.jeprof(dump)[0] for dump in dumps])
        self.assertEqual(heap["suspects"][0]["function"], "keep_picture")
        self.assertIn("in 3 of 3 intervals", heap["suspects"][0]["summary"])

    def test_a_jemalloc_that_is_linked_in_is_skipped(self):
        build_shop(self.folder / "shop", "-l:libjemalloc_pic.a", "-pthread", "-ldl")
        self.assertEqual(list(self.top(self.record(preload="")[-1]))[:2], ["keep_picture", "keep_order"])

    def assert_unnamed(self, dump):
        self.assertEqual(next(iter(self.top(dump))), "[shop]")
        self.assertIn("shop gives no names", self.notes(dump)["changed_binary"])
        self.heapsql("bundle", dump, "bundle.tar", "--force")
        self.assertEqual(next(iter(self.top("bundle.tar"))), "[shop]")

    def test_a_binary_with_other_code_gives_no_names(self):
        dump = self.record()[-1]
        os.utime(build_shop(self.folder / "shop", "-DREBUILT"), (1, 1))
        self.assert_unnamed(dump)

    def test_a_newer_binary_gives_names_only_if_it_is_passed(self):
        dump = self.record()[-1]
        build_shop(self.folder / "shop", "-Dkeep_picture=show_picture")
        self.assertEqual(next(iter(self.top(dump))), "[shop]")
        self.assertIn("changed_binary", self.notes(dump))
        self.assertIn("show_picture", self.top(dump, "--symbols", "shop"))

    def test_symbols_add_to_what_the_binary_at_hand_gives(self):
        self.tool("strip", "--strip-debug", "-o", "shop", self.shop)
        dump = self.record()[-1]
        self.assertRegex(self.heap("top", dump, "--by=stack")["rows"][0]["stack"], "^keep_picture <- main <-")
        self.assertRegex(self.heap("top", dump, "--by=stack", "--symbols", self.shop)["rows"][0]["stack"],
                         r"^keep_picture \(shop.cc:\d+\)")

    def test_names_travel_without_the_binary(self):
        dump = self.record()[-1]
        self.assertEqual(self.heapsql("bundle", dump, "bundle.tar").returncode, 0)
        (self.folder / "shop").unlink()
        self.assertEqual(next(iter(self.top(dump))), "[shop]")
        self.assertEqual(next(iter(self.top("bundle.tar"))), "keep_picture")

    def test_a_series_travels_with_its_names_and_without_other_files(self):
        (self.folder / "dumps").mkdir()
        self.record(options=",prof_prefix:dumps/jeprof")
        expected = self.heap("report", "dumps")
        self.assertEqual(self.heapsql("bundle", "dumps", "bundle.tar").returncode, 0)
        (self.folder / "shop").unlink()
        heap = self.heap("report", "bundle.tar")
        self.assertEqual((heap["timeline"], heap["pid"], heap["suspects"][0]["function"]),
                         (expected["timeline"], expected["pid"], "keep_picture"))
        self.write("dumps/passwords", b"secret\n")
        self.assertIn(b"passwords is not part of", self.heapsql("bundle", "dumps", "other.tar").stderr)
        self.assertFalse((self.folder / "other.tar").exists())

    def test_the_symbols_that_jeprof_puts_first(self):
        symbols = b"--- symbol\n0x40101f load\n0x40102f main\n---\n--- heap\n"
        self.assertEqual(self.top(self.write("p", symbols + JEMALLOC)), {"load": 65536, "[app]": 10409})

    def test_sampling_is_undone_for_each_stack(self):
        # 65536 / (1 - e^-16) + 4096 / (1 - e^-0.5), in 1 + 5.08 blocks.
        self.write("p", JEMALLOC)
        self.assertEqual(self.rows("p", "SELECT size, count, total_size FROM heap_dump"),
                         [(75945, 6, 207017)])

    def test_a_profile_without_stacks_is_an_empty_heap(self):
        empty = b"heap_v2/4096\n  t*: 0: 0 [0: 0]\n\n" + JEMALLOC[JEMALLOC.index(b"MAPPED"):]
        self.assertEqual(self.damage(empty), [])
        self.assertEqual(self.rows("damaged", "SELECT size FROM heap_dump"), [(0,)])
        self.json("check", self.write("1", empty), self.write("2", JEMALLOC), "--max-size=1M")

    def test_no_check_passes_while_sampling_is_off(self):
        report = self.json("check", *self.record(options=",prof_active:false"), "--max-size=1K", exit_code=3)
        self.assertIn("prof_active", report["checks"][0]["summary"])

    def test_totals_need_prof_accum(self):
        self.assertIn("prof_accum", self.refusal("top", *self.record(), "--total"))

    def test_an_estimate_that_falls_is_no_restart(self):
        # jemalloc rounds a stack's count, from which the size of its blocks and so the scale follow.
        later = JEMALLOC.replace(b"t*: 2: 4096 [2: 4096]", b"t*: 1: 4100 [1: 4100]")
        later = later.replace(b"[3: 196608]", b"[4: 262144]")
        self.write("1", JEMALLOC)
        self.write("2", later)
        heap = self.heap("report", "1", "2")
        self.assertEqual((heap["dump_count"], heap["size"]), (2, self.heap("report", "2")["size"]))
        self.assertAlmostEqual(heap["total_size"], 207017 + 65536, delta=1)

    def test_damage(self):
        for old, new in ((b"t*: 2: 4096", b"t*: 2: x"), (b"  t*: 2: 4096 [2: 4096]\n", b""),
                         (b"@ 0x7f0000001010 0x401040", b"@ 0x7f0000001010 junk")):
            self.assertEqual(self.damage(JEMALLOC.replace(old, new)), ["text_line_skipped"])
            self.assertEqual(self.rows("damaged", "SELECT size FROM heap_dump"), [(65536,)])

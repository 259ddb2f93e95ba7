"""heapsql report, and the flags and formats that all five commands share."""
import csv
import json

from support import HOSTILE, HOSTILE_SHOWN, cut_trace
from support.dumps import BOOLEAN, BYTE, JAVA_FRAME, OBJECT, THREAD_OBJECT, Dump, sample
from support.reporting import MIB, ReportTest, gallery, graph, pick, process, profile

GALLERY_PATH = ("root: a class that is never unloaded -> static com.example.gallery.ImageLoader.listeners -> "
                "java.util.ArrayList.elementData -> java.lang.Object[] -> "
                "com.example.gallery.DetailActivity$1")
COMMANDS = [["report"], ["top"], ["top", "--by", "package"], ["top", "--by", "stack"], ["why", "*"], ["diff"],
            ["check", "--max-size", "1G", "--max-growth", "1G"]]


class Suspects(ReportTest):
    def test_both_leaks_of_the_gallery_come_first(self):
        java, native = self.json("report", self.write("trace", gallery()))["heaps"]
        self.assertEqual(pick(java["suspects"], "instance_count", "accumulation_class_name", "held_by",
                              "path"),
                         [(2, "java.lang.Object[]", "static com.example.gallery.ImageLoader.listeners",
                           GALLERY_PATH)])
        self.assertEqual(pick(native["suspects"], "function", "size", "growth", "stack"),
                         [("thumbnail_cache_put", 6 * MIB, 4 * MIB,
                           "thumbnail_cache_put <- load_photo <- __start_thread")])
        self.assertEqual(pick(native["timeline"], "seconds", "size"),
                         [(0, 3 * MIB), (10, 5 * MIB), (20, 6 * MIB)])

    def test_two_leaks_under_one_owner_are_two_suspects(self):
        self.trace(graph({"a": ("app.A", 30, 100), "b": ("app.B", 10, 100), "c": ("app.Tiny", 1, 8)}))
        self.assertEqual(pick(self.heap("report", "trace")["suspects"], "class_name", "size", "held_by"),
                         [("app.A", 3000, "static app.Main.a"), ("app.B", 1000, "static app.Main.b")])

    def test_steady_growth_outranks_a_larger_step_and_a_large_constant(self):
        self.trace(profile(*({"main;constant": 9000, "main;step": 1000 * (n > 0), "main;drip": 100 * n}
                             for n in range(6))))
        self.assertEqual(pick(self.heap("report", "trace")["suspects"], "function", "growth"),
                         [("drip", 500), ("step", 1000), ("constant", 0)])

    def test_destroyed_objects_are_told_from_live_ones(self):
        dump = Dump(android=True)
        activity = dump.add_class("android.app.Activity", {"mDestroyed": BOOLEAN})
        screen = dump.add_class("app.Screen", superclass=activity)
        fragment = dump.add_class("androidx.fragment.app.Fragment",
                                  {"mCalled": BOOLEAN, "mFragmentManager": OBJECT})
        reference = dump.add_class("java.lang.ref.Reference", {"referent": OBJECT})
        weak = dump.add_class("java.lang.ref.WeakReference", superclass=reference)
        watcher = dump.add_class("leakcanary.KeyedWeakReference", superclass=weak)
        service = dump.instance(dump.add_class("app.Service"))
        dump.instance(screen, True)  # Garbage.
        held = {"dead": dump.instance(screen, True), "live": dump.instance(screen, False), "service": service,
                "detached": dump.instance(fragment, True, 0),
                "attached": dump.instance(fragment, True, service),
                "unborn": dump.instance(fragment, False, 0), "watcher": dump.instance(watcher, service)}
        dump.root(dump.add_class("app.Main", statics={name: (OBJECT, id) for name, id in held.items()}))
        self.assertCountEqual(pick(self.heap("report", self.write("trace", bytes(dump)))["destroyed"],
                                   "held_by"),
                              [f"static app.Main.{name}" for name in ("dead", "detached", "service")])

    def test_waste_and_a_local_variable_are_named(self):
        dump = Dump()
        worker = dump.add_class("app/Worker")
        copies = [dump.array(BYTE, [1] * 1000) for _ in range(3)]
        dump.stack(5, [(worker, "run", "Worker.java", 12)])
        dump.root(dump.instance(worker), 1, 5, tag=THREAD_OBJECT)
        dump.root(dump.object_array(dump.add_class("[Ljava/lang/Object;"), copies), 1, 0, tag=JAVA_FRAME)
        heap = self.heap("report", self.write("trace", bytes(dump)))
        self.assertEqual(pick(heap["waste"], "level", "kind", "count", "size"),
                         [(level, "duplicate_arrays", 3, 2 * 1016) for level in (0, 1)])
        self.assertRegex(heap["suspects"][0]["path"], "^root: a local variable of app.Worker.run")
        self.assertIn("retains 1016 B", self.json("why", "trace", hex(copies[0]))["heaps"][0]["answer"])

    def test_equal_heap_errors_are_counted_together(self):
        error = """packet { trusted_packet_sequence_id: 2 timestamp: 5 heap_error {
            pid: 7 kind: KIND_OVERRUN address: 4096 size: 10 offset: 10 allocation_callstack_iid: 1 } }"""
        self.trace(profile({"main;parse;malloc": 10}), error, error)
        self.assertEqual(
            pick(self.json("report", "trace")["errors"], "kind", "occurrences", "offset", "allocation_stack"),
            [("overrun", 2, 10, "parse <- main")])
        self.assertIn("A write past the end of a block of 10 bytes", self.output("report", "trace"))
        self.assertIn(("heap-errors", "fail"),
                      pick(self.json("check", "trace", exit_code=2)["checks"], "check", "status"))


class Explanations(ReportTest):
    def test_a_single_snapshot_and_its_sampling(self):
        notes = self.notes(self.trace(profile({"main": 8192}, facts="sampling_interval_bytes: 4096")))
        self.assertEqual(list(notes), ["single_dump", "sampling"])
        self.assertIn("continuous_dump_config", notes["single_dump"])
        self.assertIn("4,096 bytes", notes["sampling"])
        self.assertEqual(list(self.notes(self.trace(profile({"main": 1}, {"main": 2})))), ["sampling"])

    def test_a_profile_far_below_the_rss(self):
        for kib, expected in ((200 << 10, True), (2 << 10, False)):
            rss = f"packet {{ timestamp: 9 process_stats {{ processes {{ pid: 7 vm_rss_kb: {kib} }} }} }}"
            notes = self.notes(self.trace(profile({"main;UnityDefaultAllocator::Allocate": MIB}), rss))
            self.assertEqual("200.0 MiB resident" in notes.get("custom_allocator", ""), expected)
            self.assertNotIn("possible_custom_allocator", notes)

    def test_an_engine_s_allocator_without_rss(self):
        notes = self.notes(self.trace(profile({"main;UnityDefaultAllocator::Allocate;malloc": MIB})))
        self.assertIn("Unity's allocator", notes["possible_custom_allocator"])

    def test_art_s_heap_has_no_suspects_and_comes_last(self):
        self.trace(profile({"a": 900}, heap="com.android.art"), profile({"b": 1}, sequence=3))
        native, art = self.json("report", "trace")["heaps"]
        self.assertEqual((native["heap"], "suspects" in art, art["notes"][0]["kind"]),
                         ("libc.malloc", False, "churn"))

    def test_missing_symbols_come_with_build_ids(self):
        heap = self.heap("report", self.trace(profile({"main;libgl.so!;libgl.so!": 30, "main": 10})))
        self.assertEqual(pick(heap["missing_symbols"], "name", "build_id", "size"),
                         [("libgl.so", "abcd", 30)])
        self.assertEqual(heap["suspects"][0]["stack"], "[libgl.so] <- main")
        self.assertIn("missing_symbols", pick(heap["notes"], "kind"))

    def test_stacks_that_were_not_unwound_to_their_end(self):
        self.assertIn("ERROR 2", self.notes(self.trace(profile({"ERROR 2;f": 5})))["unwinding"])

    def test_a_heap_that_was_freed_at_exit(self):
        self.trace(profile({"a": 5}, {"a": 900}, {"a": 1}))
        self.assertIn("--dump peak", self.notes("trace", "--dump", "-1")["earlier_peak"])
        self.assertNotIn("earlier_peak", self.notes("trace"))

    def test_damage_and_emptiness(self):
        self.assertEqual(pick(self.json("report", self.write("trace", cut_trace()))["notes"], "kind"),
                         ["data_loss"])
        self.json("report", "trace", "--strict", exit_code=3)
        self.assertEqual(pick(self.json("report", self.trace(process(7, "idle")))["notes"], "kind"),
                         ["no_heap_data"])
        self.assertIn("has no heap dump or profile", self.refusal("top", "trace"))


class Choice(ReportTest):
    def setUp(self):
        super().setUp()
        self.trace(process(7, "/bin/large"), process(8, "small"), profile({"a": 10}, {"a": 20}, {"a": 30}),
                   profile({"b": 5}, pid=8, sequence=3), profile({"c": 1}, pid=8, sequence=4, heap="arena"))

    def test_the_last_dump_of_the_largest_heap_is_the_default(self):
        text = self.output("top", "trace")
        self.assertIn("== Heap libc.malloc of /bin/large (pid 7), dump 3 of 3 ==", text)
        self.assertIn("Not shown: libc.malloc of small (pid 8); arena of small (pid 8).", text)

    def test_flags_choose_another(self):
        for flags, size in (("--process 8", 5), ("--process sm*", 5), ("--process large", 30),
                            ("--heap arena", 1),
                            ("--dump 1", 10), ("--dump -2", 20)):
            self.assertEqual(self.heap("top", "trace", *flags.split())["size"], size, flags)

    def test_a_choice_that_matches_nothing_lists_the_others(self):
        for command in "report", "top", "diff":
            self.assertIn("  arena of small (pid 8), 1 dump\n", self.refusal(command, "trace", "--dump", "4"))

    def test_wrong_flags_are_refused_before_the_load(self):
        for flag, value in ("--dump", "0"), ("--dump", "last"), ("--limit", "0"), ("--by", "colour"):
            self.assert_refused(["top", "missing", flag, value], f"not '{value}'")
        self.assert_refused(["why", "missing"], "no class")
        self.assert_refused(["report", "missing", "--html", "no/page.html"], "cannot write")


class Output(ReportTest):
    def test_the_printed_sql_gives_the_same_rows(self):
        def values(lines):
            """The SQL has more columns: the whole of each list, and both a path and a stack."""
            return [{key: value for key, value in json.loads(line).items()
                     if value is not None and key[0] != "_"} for line in lines.splitlines()]

        self.write("trace", gallery("_earlier"))
        for command, *rest in COMMANDS:
            with self.subTest(command=command, rest=rest):
                self.write("own.sql", self.output(command, "trace", *rest, "--show-sql").encode())
                expected = values(self.heapsql(command, "trace", *rest, "--format", "ndjson").stdout)
                rows = values(self.output("trace", "-q", "own.sql", "--format", "ndjson"))
                self.assertTrue(expected)
                self.assertEqual([row for row in expected if row not in rows], [])

    def test_dot_commands_print_the_same_in_one_session(self):
        self.write("trace", gallery("_earlier"))
        commands = [*COMMANDS, ["top", "--heap", "libc.malloc"], ["diff", "--format", "json"], ["report"]]
        typed = "".join(f".{command} {' '.join(map(repr, rest))};\n" for command, *rest in commands)
        self.assertEqual(self.output("trace", stdin=typed.encode()),
                         "".join(self.output(command, "trace", *rest) for command, *rest in commands))

    def test_mistakes_at_the_prompt_and_reset(self):
        done = self.heapsql("trace", stdin=b".why\n.top --wrong\n.top\n.reset\nSELECT * FROM report_dumps;\n")
        self.assertRegex(done.stderr.decode(),
                         r"(?s)usage: .why CLASS\n.*--wrong is not a flag.*no such table")

    def test_every_command_takes_every_input_and_format(self):
        inputs = [self.trace(graph({"a": ("A", 2, 8)}), name="graph"), self.write("hprof", bytes(sample())),
                  self.trace(profile({"a;b": 5}), name="profile"), self.write("collapsed", b"a;b 3\na;c 4\n")]
        self.heapsql("convert", "profile", "profile", "--output-dir", "out")
        for name in [*inputs, next(self.folder.glob("out/*"))]:
            for command, *rest in COMMANDS[:-1]:
                for output_format in "table", "markdown":
                    operands = [name, name] if command == "diff" else [name]
                    self.assertTrue(self.output(command, *operands, *rest, "--format", output_format))
            self.assertEqual(self.heap("diff", name, name)["growth"], 0)

    def test_hostile_names_stay_text(self):
        self.trace(process(7, HOSTILE + b"'"), graph({"a": (HOSTILE, 3, 8), "b": ("=cmd|*x*'${ts}", 2, 8)}))
        for command, *rest in COMMANDS[:5]:
            text = self.output(command, "trace", *rest)
            self.assertIn(HOSTILE_SHOWN, text)
            self.assertNotRegex(text, "[\x00-\x09\x0b-\x1f\x7f\u202e]")
        self.assertIn(r"=cmd\|\*x\*", self.output("top", "trace", "--format", "markdown"))
        self.assertEqual(self.heap("why", "trace", "=cmd|*x*'${ts}")["instance_count"], 2)
        self.assertNotIn("\x1b", self.output("why", "trace", HOSTILE, "--show-sql"))
        done = self.heapsql("top", "trace", "--format", "csv")
        self.assertEqual(next(csv.reader(done.stdout.decode(errors="replace").split("\n")[-2:]))[0],
                         "'=cmd|*x*'${ts}")
        self.assertIn(b"dump 1 of 1", done.stderr)

    def test_long_stacks_are_cut_unless_wide(self):
        self.trace(profile({";".join(f"f{n}({'int, ' * 40}int)" for n in range(30)): 1}))
        text = self.output("top", "trace", "--by", "stack")
        self.assertIn("… 22 more", text)
        self.assertLessEqual(max(map(len, text.splitlines())), 120)
        self.assertIn(f"<- f0({'int, ' * 40}int)\n", self.output("top", "trace", "--by", "stack", "--wide"))

    def test_limit(self):
        self.trace(profile({f"f{n}": n + 1 for n in range(30)}))
        for flags, count in ([], 20), (["-n", "2"], 2), (["--limit", "all"], 30):
            lines = self.heapsql("top", "trace", "--format", "ndjson", *flags).stdout.splitlines()
            self.assertEqual([json.loads(line)["size"] for line in lines], list(range(30, 30 - count, -1)))

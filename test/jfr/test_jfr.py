"""Flight recordings that are built by hand, for what a JVM does not write on demand."""
import gzip
import json

from support import ndjson_rows
from support.recordings import HELD, Chunk, record, sample, varint
from support.reporting import ReportTest, pick

TOTAL = "SELECT sum(size) FROM heap_profile_allocation"
DAMAGE = "SELECT group_concat(DISTINCT name) FROM trace_damage"


class JfrTest(ReportTest):
    def file(self, *parts, name="app.jfr"):
        return self.write(name, b"".join(map(bytes, parts)))

    def rows(self, path, sql):
        done = self.heapsql(path, "-Q", "INCLUDE PERFETTO MODULE heapsql.jfr; " + sql, "--format", "ndjson")
        self.assertEqual(done.returncode, 0, done.stderr)
        return ndjson_rows(done.stdout)

    def state(self, *parts):
        return self.rows(self.file(*parts), f"SELECT ({TOTAL}), ({DAMAGE})")[0]


class Allocations(JfrTest):
    def test_they_are_a_profile_of_allocated_bytes(self):
        heap = self.heap("report", self.write("packed", gzip.compress(bytes(sample()))))
        self.assertEqual(pick([heap], "process_name", "pid", "heap", "is_live", "size", "count"),
                         [("app.Main", 7, "jfr.allocations", 0, 4000, None)])
        self.assertEqual(pick(heap["stacks"], "size", "stack")[0],
                         (3000, "app.Main.churn (line 9) <- app.Main.main (line 3)"))
        self.assertEqual(pick(self.heap("top", "packed", "--by", "line")["rows"], "name")[:2],
                         ["app.Main.churn (line 9)", "app.Order.<init> (line 5)"])
        self.assertEqual(self.rows("packed", "SELECT class_name, size, event_count FROM jfr_allocation"),
                         [("int[]", 3000, 1), ("byte[]", 1000, 1)])

    def test_tlab_events_count_only_without_samples(self):
        tlabs = Chunk().event("ObjectAllocationInNewTLAB", allocationSize=16, tlabSize=500)
        tlabs.event("ObjectAllocationOutsideTLAB", allocationSize=70)
        self.assertEqual(self.state(tlabs), (570, None))
        self.assertEqual(self.state(tlabs, Chunk(101).allocation("", 600)), (600, None))
        self.assertEqual(self.state(tlabs.allocation("", 600)), (600, None))

    def test_each_chunk_has_its_own_layouts_and_constants(self):
        layout = "weight:long a:float b:double c:short[] d:java.lang.String stackTrace:@StackTrace"
        other = Chunk(101, {"jdk.ObjectAllocationSample": layout})
        other.allocation("b/B.other:1", 1 << 62)
        self.assertEqual(pick(self.heap("top", self.file(sample(), other))["rows"], "name", "size"),
                         [("b.B.other", 1 << 62), ("app.Main.churn", 3000), ("app.Order.<init>", 1000)])

    def test_names_in_every_encoding(self):
        chunk = Chunk()
        pooled = b"\2" + varint(chunk.constant("java.lang.String", "a/Pooled"))
        units = b"\4\3" + b"".join(map(varint, [0x416, 0xd83d, 0xde00]))
        for name in (pooled, units, b"\5\2\xe9t", b"\1", "[[La/B;", "a/B$$Lambda$7+0x01/22"):
            chunk.allocation("", 1, name)
        self.assertEqual(self.rows(self.file(chunk), "SELECT class_name FROM jfr_allocation"),
                         [("a.Pooled",), ("Ж😀",), ("ét",), (None,), ("a.B[][]",), ("a.B$$Lambda",)])

    def test_two_jvms_in_one_file_stay_apart(self):
        path = self.file(sample(), Chunk(101).jvm(8).allocation("", 5))
        self.assertEqual(pick(self.json("report", path)["heaps"], "pid", "size"), [(7, 4000), (8, 5)])

    def test_the_files_of_a_repository_add_up_but_dumps_that_overlap_do_not(self):
        first, second = self.file(sample(100), name="b"), self.file(sample(101), name="a")
        report = self.json("report", first, second)
        self.assertEqual(pick(report["heaps"], "size"), [8000])
        self.assertEqual(pick(report["old_objects"], "sample_count"), [1])
        both = self.file(sample(100), sample(101))
        self.assertEqual(pick(self.json("report", second, both)["heaps"], "size"), [8000, 4000])

    def test_dumps_of_one_recording_are_a_timeline(self):
        paths = [self.file(*map(sample, range(100, 101 + more)), name=str(more)) for more in range(3)]
        heap, = self.json("report", *paths)["heaps"]
        self.assertEqual(pick(heap["timeline"], "size"), [4000, 8000, 12000])


class Check(JfrTest):
    def test_nothing_passes_for_live_bytes(self):
        for chunk in sample(), Chunk().old_object("[B", "", HELD), Chunk().jvm(7):
            for flags in [], ["--max-size", "1G"], ["--max-growth", "1G"], ["--heap", "old_objects"]:
                self.json("check", self.file(chunk), *flags, exit_code=3)

    def test_allocations_have_a_budget_if_they_are_named(self):
        flags = [self.file(sample()), "--heap", "jfr.allocations", "--max-size"]
        self.assertIn("of allocations, freed or not", json.dumps(self.json("check", *flags, "4000")))
        self.json("check", *flags, "3999", exit_code=2)
        self.file(sample().event("DataLoss", amount=5))
        self.json("check", *flags, "1G", exit_code=3)


class OldObjects(JfrTest):
    def suspects(self, chunk, *keys):
        return pick(self.json("report", self.file(chunk))["old_objects"], *keys)

    def test_a_sample_has_its_age_stack_and_path(self):
        sql = "SELECT ts, age, class_name, length, size, thread_name, root, path FROM jfr_old_object"
        self.assertEqual(self.rows(self.file(sample()), sql), [(
            101 * 10 ** 9, 5 * 10 ** 8, "byte[]", 8, None, "main", "Threads, Stack Variable",
            "static app.Main.CACHE -> java.util.HashMap.table -> java.util.HashMap$Node[] -> "
            "java.util.HashMap$Node.value -> app.Order.data -> byte[]")])
        self.assertEqual(self.suspects(sample(), "held_by", "allocated_at", "short_path"), [(
            "static app.Main.CACHE", "app.Order.<init>, line 5",
            "static app.Main.CACHE{} -> app.Order.data -> byte[]")])

    def test_the_leak_comes_before_garbage_and_the_runtimes_own(self):
        chunk = Chunk()
        for _ in range(3):
            chunk.old_object("[I", "app/Main.churn:9", has_root=False)
            chunk.old_object("[B", "java/lang/String.<init>:1", [("static java.util.Locale", "CACHE")])
        for age, links in (100, 1), (900, 5):
            chunk.old_object("app/Job", "java/util/Arrays.copyOf:1 app/Main.add:7",
                             [("app/Queue", "head"), *[("app/Link", "next", 3)] * links], age)
        self.assertEqual(self.suspects(chunk, "class_name", "sample_count", "held_by", "oldest_age"),
                         [("app.Job", 2, "app.Queue.head", 9 * 10 ** 8),
                          ("byte[]", 3, None, 5 * 10 ** 8), ("int[]", 3, None, 5 * 10 ** 8)])

    def test_a_path_that_leads_in_a_circle_ends(self):
        chunk = Chunk()
        chunk.constant("Reference", {"object": 2})
        chunk.event("OldObjectSample", object=chunk.constant("OldObject", {"referrer": 1}))
        self.assertEqual(self.rows(self.file(chunk), "SELECT count(*) FROM jfr_old_object_holders(0)"),
                         [(256,)])

    def test_the_report_says_what_to_turn_on(self):
        for chunk, missing in [
            (sample(), None),
            (Chunk().jvm(7), "no allocation events; no old objects, which show leaks."),
            (Chunk().allocation("", 1).old_object("[B", "", has_root=False),
             "no stacks for its old objects; no paths from them to a root."),
        ]:
            report = self.json("report", self.file(chunk))
            note = dict(pick(report["recording_notes"], "kind", "summary")).get("jfr_settings")
            self.assertEqual(note and note.split(" To get")[0], missing and "The recording has " + missing)
            self.assertEqual(report["notes"], [])


class Damage(JfrTest):
    def test_every_cut_is_told_and_keeps_the_whole_chunks(self):
        whole, last = bytes(sample()), bytes(sample(101))
        for size in [*range(1, 75, 6), *range(75, len(last), 61), len(last) - 1]:
            total, damage = self.state(whole, last[:size])
            self.assertIn(total, (4000, 7000, 8000))
            self.assertIn(damage, ("truncated_input", "damaged_input"))

    def test_a_cut_keeps_the_events_before_it_without_their_stacks(self):
        heap = self.heap("top", self.file(bytes(sample())[:-1]))
        self.assertEqual(pick(heap["rows"], "name", "size"), [("[no stack]", 4000)])

    def test_a_cut_before_any_types_is_an_error(self):
        self.assertIn("before the types of its events", self.refusal("top", self.file(bytes(sample())[:99])))

    def test_an_unfinished_chunk_is_a_loss(self):
        self.assertEqual(self.state(sample().joined(sample().records(), state=3)), (4000, "truncated_input"))

    def test_reading_goes_on_at_the_next_chunk(self):
        chunk = sample()
        metadata, *rest = chunk.records()
        for damaged, damage in [(b"junk", "damaged_input"),
                                (chunk.joined([metadata, b"\0\0", *rest]), "damaged_input"),
                                (chunk.joined([record(0, metadata[5:99]), *rest]), "malformed_message"),
                                (chunk.joined(rest), "malformed_message")]:
            self.assertEqual(self.state(chunk, damaged, chunk), (8000, damage))

    def test_an_event_that_is_short_or_of_no_known_type_is_a_loss(self):
        for type_id in sample().ids["jdk.ObjectAllocationSample"], 999:
            chunk = sample()
            chunk.events.insert(0, record(type_id, b"\1"))
            self.assertEqual(self.state(chunk), (4000, "malformed_message"))

    def test_types_that_nest_without_end_or_multiply_are_damage(self):
        levels = {f"T{n}": " ".join(f"f{i}:T{n + 1}" for i in range(20)) for n in range(12)}
        for types in {"T0": "again:T0"}, {**levels, "T12": ""}:
            chunk = Chunk(types={**types, "jdk.ObjectAllocationSample": "first:T0 weight:long"})
            chunk.events.append(record(chunk.ids["jdk.ObjectAllocationSample"], b"\1"))
            total, damage = self.state(chunk)
            self.assertEqual((total, "malformed_message" in damage), (None, True))

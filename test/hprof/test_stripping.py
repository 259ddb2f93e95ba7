"""Dumps that tools have made smaller, or that the JVM could not write whole."""
import struct

from support.dumps import BYTE, CHAR, LONG, OBJECT, OBJECTS, Dump, DumpTest, record, sample

PRIMITIVE_ARRAY, ARRAY_WITHOUT_DATA, JNI_GLOBAL = 0x23, 0xc3, 0x01
ANDROID_ARRAY_HEADER = 14
SIZES = f"SELECT c.name, count(*), sum(self_size), sum(reachable) FROM {OBJECTS} GROUP BY 1"


def texts(count=200, text=b"text"):
    dump = Dump(android=True)
    string = dump.add_class("java.lang.String", {"value": OBJECT})
    for _ in range(count):
        dump.root(dump.instance(string, dump.array(BYTE, text)))
    return dump


def as_koom_writes(dump, per_segment):
    segments = []
    for start in range(0, len(dump.heap), per_segment):
        records = dump.heap[start:start + per_segment]
        segments.append(struct.pack(">BII", 0x1c, 0, len(b"".join(records))))
        segments += [r[:ANDROID_ARRAY_HEADER] if r[0] == PRIMITIVE_ARRAY else r for r in records]
    return dump.header() + b"".join(dump.definitions + segments) + record(0x2c, b"")


class Stripping(DumpTest):
    def assert_not_whole(self, dump, faults, words):
        self.assertEqual(self.faults(dump), faults)
        self.assertIn(words, self.warnings)
        name = dump if isinstance(dump, str) else "dump"
        self.assertEqual(self.heapsql("check", name, "--max-size", "100GB").returncode, 3)

    def test_koom_keeps_every_object_and_size(self):
        dump = texts()
        for per_segment in 1, 128, 1000:
            stripped = as_koom_writes(dump, per_segment)
            self.assertEqual(self.rows(stripped, SIZES), self.rows(dump, SIZES))
            self.assertEqual(self.rows(stripped, "SELECT count(value_string) FROM heap_graph_object_data"),
                             [(0,)])
            self.assert_not_whole(stripped, {"hprof_stripped_arrays": 200}, "KOOM")

    def test_a_stripped_dump_that_is_cut_says_both(self):
        faults = self.faults(as_koom_writes(texts(), 128)[:-20])
        self.assertEqual(set(faults), {"hprof_stripped_arrays", "truncated_input"})

    def test_an_array_that_looks_like_the_next_segment_is_data(self):
        dump = Dump(android=True)
        dump.array(BYTE, record(0x2c, b""))
        self.assertEqual(self.faults(dump), {})

    def test_arrays_without_data(self):
        dump = texts(3)
        dump.heap.append(dump.pack("B#IIB", ARRAY_WITHOUT_DATA, dump.new_id(), 0, 100, CHAR))
        self.assert_not_whole(dump, {"hprof_stripped_arrays": 1}, "stripped")

    def test_arrays_that_were_overwritten(self):
        for filling in b"\0\0\0", b"???":
            dump = texts(text=filling)
            self.assert_not_whole(dump, {"hprof_blanked_arrays": 1}, "blank")
            dump.instance(next(iter(dump.serials)), dump.array(BYTE, b"main"))
            self.assertEqual(self.faults(dump), {})

    def test_tailor_is_refused_by_name(self):
        done = self.heapsql(self.write("dump", b"JAVA PROFILE 6.0.1\x01\0\x08\0\0\0\1name" * 3), "-Q", "")
        self.assertEqual(done.returncode, 1)
        self.assertIn(b"Tailor", done.stderr)

    def test_many_missing_objects_are_a_loss_and_a_few_are_not(self):
        dump = texts()
        arrays = [r for r in dump.heap if r[0] == PRIMITIVE_ARRAY]
        dump.heap = [r for r in dump.heap if r not in arrays[:5]]
        self.assertEqual(self.faults(dump), {})
        dump.heap = [r for r in dump.heap if r not in arrays]
        self.assert_not_whole(dump, {"heap_graph_missing_objects": 200}, "200 of 200 references")

    def test_hotspot_leaves_out_archived_objects(self):
        for is_archive, faults in (True, {}), (False, {"heap_graph_missing_objects": 500}):
            dump = Dump()
            dump.add_class("java/lang/Class", {"classData": OBJECT})
            array = dump.object_array(dump.add_class("[Ljava/lang/Object;"), range(8, 4008, 8))
            dump.root(array, 0, 0, tag=JNI_GLOBAL) if is_archive else dump.root(array)
            self.assertEqual(self.faults(dump), faults)

    def test_an_array_that_the_jvm_cut(self):
        dump, header_size = Dump(), 18
        most = (2**32 - 1 - header_size) // 8
        for length in most - 1, most:
            with open(self.folder / "big", "wb") as file:
                file.write(dump.header() + struct.pack(">BII", 0x1c, 0, header_size + 8 * length))
                file.write(dump.pack("B#IIB", PRIMITIVE_ARRAY, 64, 0, length, LONG))
                file.seek(8 * length, 1)
                file.write(record(0x2c, b""))
            if length < most:
                self.assertEqual(self.faults("big"), {})
        self.assert_not_whole("big", {"hprof_truncated_arrays": 1}, "the JVM cut")

    def test_records_that_the_format_does_not_define(self):
        for tag in 0x08, 0x09, 0x0f:
            dump = sample()
            dump.definitions.append(record(tag, b"data"))
            self.assert_not_whole(dump, {"damaged_input": 1}, "skipped")

    def test_fields_of_a_superclass_that_is_missing(self):
        dump = Dump()
        base = dump.add_class("Base", {"next": OBJECT})
        dump.heap.clear()
        dump.instance(dump.add_class("Leaf", superclass=base), 0)
        self.assertEqual(self.faults(dump), {"hprof_field_value_errors": 1})

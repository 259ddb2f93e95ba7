"""The ways in which a dump's records can be arranged, and damaged."""
import random
import subprocess

from support import HEAPSQL, PATIENCE
from support.dumps import BYTE, INT, LONG, OBJECT, OBJECTS, SHORT, Dump, DumpTest, record, sample

GRAPH = f"""SELECT a.address, c.name, o.self_size, o.root_distance, r.field_name, t.address AS target
  FROM {OBJECTS} JOIN heap_graph_object_address a ON a.id = o.id
  LEFT JOIN heap_graph_reference r ON r.owner_id = o.id
  LEFT JOIN heap_graph_object_address t ON t.id = r.owned_id ORDER BY 1, 5"""
FIELDS = "SELECT field_name, field_type_name FROM heap_graph_reference WHERE field_name NOT GLOB '<*'"
COUNT = "SELECT count(*) FROM heap_graph_object"
SIZES = f"SELECT c.name, self_size FROM {OBJECTS} WHERE c.name NOT GLOB 'java.lang.Class<*'"


class Arrangement(DumpTest):
    def test_any_order_and_any_segments_give_the_same_graph(self):
        chance = random.Random(1)
        for android, id_size in [(False, 8), (False, 4), (True, 4)]:
            dump = sample(android, id_size)
            expected = self.rows(dump, GRAPH)
            for _ in range(5):
                records = dump.definitions + [record(0x1c, part) for part in dump.heap]
                chance.shuffle(records)
                data = dump.header() + b"".join(records) + record(0x2c, b"")
                self.assertEqual(self.rows(data, GRAPH), expected)
                self.assertEqual(self.warnings, "")

    def test_names_may_follow_the_end_of_the_dump(self):
        dump = sample()
        self.assertEqual(self.rows(dump.header() + dump.segment() + b"".join(dump.definitions), GRAPH),
                         self.rows(dump, GRAPH))

    def test_each_dump_has_its_own_time_and_names(self):
        first, second = Dump(), Dump()
        first.instance(first.add_class("First"))
        second.instance(second.add_class("Second"))
        sql = f"SELECT graph_sample_ts, c.name FROM {OBJECTS} WHERE c.name NOT GLOB '*<*'"
        names = b"".join(second.definitions)
        for rest, ts in [(names + second.segment(7), 10**9 + 7000), (names + second.segment(), 10**9 + 1),
                         (second.header(5000) + names + second.segment(), 5 * 10**9)]:
            self.assertEqual(self.rows(bytes(first) + rest, sql), [(10**9, "First"), (ts, "Second")])

    def test_null_references_have_no_row_and_shift_no_name(self):
        dump = Dump()
        base = dump.add_class("Base", {"d": OBJECT, "e": OBJECT})
        node = dump.add_class("Node", {"a": OBJECT, "n": INT, "b": OBJECT, "c": OBJECT}, superclass=base)
        leaf = dump.instance(node, 0, 1, 0, 0, 0, 0)
        dump.instance(node, 0, 2, leaf, 0, node, 0xdead0)
        dump.object_array(dump.add_class("[[LNode;"), [0, leaf, leaf, 0xdead0, *[0] * 70, leaf])
        self.assertEqual(self.rows(dump, FIELDS), [
            ("Node.b", "Node"), ("Base.d", "Node"), ("Base.e", "unknown"),
            ("[1]", "Node"), ("[2]", "Node"), ("[74]", "Node")])
        self.assertIn(("Node[][]", 16 + 76 * 4), self.rows(dump, SIZES))

    def test_a_repeated_id_replaces_the_object(self):
        dump = Dump()
        box = dump.add_class("Box", {"item": OBJECT, "n": INT})
        id = dump.instance(box, dump.array(INT, [1]), 1)
        dump.instance(box, dump.array(LONG, [1]), 2, id=id)
        self.assertEqual(self.rows(dump, FIELDS + "; SELECT int_value FROM heap_graph_primitive"),
                         [("Box.item", "long[]"), (2,)])

    def test_a_repeated_id_is_a_loss_only_if_the_records_differ(self):
        writers = {
            "class": lambda dump, box, n: dump.add_class("Twice", statics={"n": (INT, n)}, id=0x7000),
            "instance": lambda dump, box, n: dump.instance(box, n, id=0x7000),
            "long array": lambda dump, box, n: dump.array(INT, [0] * 50_000 + [n], id=0x7000),
            "longer array": lambda dump, box, n: dump.array(INT, [0] * (300 // n), id=0x7000),
            "class, then instance": lambda dump, box, n: writers["class" if n == 1 else "instance"](
                dump, box, n),
        }
        for kind, write in writers.items():
            for second, faults in (1, {}), (2, {"hprof_repeated_ids": 1}):
                with self.subTest(kind=kind, second=second):
                    dump = Dump()
                    box = dump.add_class("Box", {"n": INT})
                    write(dump, box, 1)
                    write(dump, box, second)
                    self.assertEqual(self.faults(dump), faults)

    def test_two_names_for_one_id_are_a_loss(self):
        for name, faults in (b"Box", {}), (b"Other", {"hprof_repeated_ids": 1}):
            dump = Dump()
            box = dump.add_class("Box")
            string = record(1, dump.pack("#", dump.string("Box")) + name)
            loaded = record(1, dump.pack("#", 99) + name) + record(2, dump.pack("I#I#", 2, box, 0, 99))
            for again in string, loaded:
                names = b"".join(dump.definitions)
                self.assertEqual(self.faults(dump.header() + names + again + dump.segment()), faults)
                self.assertEqual(self.faults(dump.header() + dump.segment() + names + again), faults)
                self.assertEqual(self.faults(bytes(dump) + again + dump.segment()), {})

    def test_records_past_4_gib_are_read_in_little_memory(self):
        dump = sample()
        with open(self.folder / "big", "wb") as file:
            file.write(dump.header() + b"".join(dump.definitions) + dump.pack("BII", 0x1c, 0, 18 * 3))
            for id in 8, 16, 24:  # The segment's length has wrapped around.
                file.write(dump.pack("B#IIB", 0x23, id, 0, 1 << 28, LONG))
                file.seek(1 << 31, 1)
            file.write(b"".join(dump.heap) + record(0x2c, b""))
        sql = "SELECT max(self_size) FROM heap_graph_object; SELECT name FROM heap_graph_thread"
        self.assertEqual(self.rows("big", sql, "--memory-limit", "16MiB"), [(16 + 2**31,), ("main",)])
        self.assertEqual(self.warnings, "")


class Sizes(DumpTest):
    def heap(self, packed=False, **constants):
        dump = Dump()
        dump.add_class("sun/misc/Unsafe", statics={name: (INT, value) for name, value in constants.items()})
        dump.add_class("java/lang/Class", {"classData": OBJECT} if packed else {})
        base = dump.add_class("Base", {"a": BYTE})
        dump.instance(dump.add_class("Derived", {"b": SHORT}, superclass=base), 0, 0)
        dump.instance(dump.add_class("Wide", {"c": LONG, "d": OBJECT}), 0, 0)
        dump.object_array(dump.add_class("[LWide;"), [0] * 3)
        return [size for _, size in self.rows(dump, SIZES)]

    def test_layouts_of_old_and_new_jvms(self):
        self.assertEqual(self.heap(), [24, 24, 32])
        self.assertEqual(self.heap(packed=True), [16, 24, 32])
        self.assertEqual(self.heap(ARRAY_BYTE_BASE_OFFSET=24, ARRAY_OBJECT_INDEX_SCALE=8), [32, 32, 48])
        self.assertEqual(self.heap(packed=True, ARRAY_BYTE_BASE_OFFSET=12, ARRAY_OBJECT_INDEX_SCALE=4),
                         [16, 24, 24])

    def test_addresses_show_the_width_of_references(self):
        for size in 56, 96, 104:
            dump = Dump()
            array = dump.add_class("[LBox;")
            for i in range(3):
                dump.object_array(array, [0] * 10, id=0x100000 + i * size)
            self.assertEqual(self.rows(dump, SIZES), [("Box[]", size)] * 3)

    def test_a_converted_android_dump_keeps_its_sizes(self):
        dump = Dump(id_size=4)
        dump.instance(dump.add_class("android.os.Handler", size=21))
        self.assertEqual(self.rows(dump, SIZES), [("android.os.Handler", 21)])


class Damage(DumpTest):
    def test_every_cut_is_reported_and_keeps_the_whole_objects(self):
        dump = sample()
        data = bytes(dump)
        start = len(data) - len(dump.segment()) + 9
        ends = [start + len(b"".join(dump.heap[:i + 1]))
                for i, part in enumerate(dump.heap) if 0x20 <= part[0] <= 0x23]
        sql = f"SELECT ({COUNT}), value FROM stats WHERE name = 'truncated_input'"
        for size in sorted({*range(20, len(data), 23), *ends, *(end - 1 for end in ends), len(data) - 9}):
            if size < ends[0]:
                self.assert_refused([self.write("dump", data[:size]), "-Q", sql], "before any heap record")
            else:
                self.assertEqual(self.rows(data[:size], sql), [(sum(end <= size for end in ends), 1)], size)

    def test_damage_loses_only_the_rest_of_its_segment(self):
        dump = sample()
        whole = self.rows(dump, COUNT)
        start = dump.header() + b"".join(dump.definitions)
        data = start + record(0x1c, b"\x77" * 30) + dump.segment()
        self.assertEqual(self.rows(data, COUNT), whole)
        self.assertIn(str(len(start) + 9), self.warnings)
        self.assertEqual(self.faults(data), {"damaged_input": 1})

    def test_a_segment_without_a_length_may_start_with_any_record(self):
        dump = sample()
        dump.heap.insert(0, dump.pack("B##", 0x01, dump.last_id, 0))
        expected = self.rows(dump, GRAPH)
        data = dump.header() + record(0x1c, b"") + b"".join(dump.heap + dump.definitions) + record(0x2c, b"")
        self.assertEqual(self.rows(data, GRAPH), expected)
        self.assertEqual(self.faults(data), {"hprof_segment_length_errors": 1})

    def test_short_instances_and_unknown_classes_are_counted(self):
        dump = Dump()
        pair = dump.add_class("Pair", {"left": OBJECT, "n": INT, "right": OBJECT})
        dump.instance(pair, 0, 7, pair)
        dump.instance(pair, pair)
        dump.instance(0xdead0)
        self.assertEqual(self.rows(dump, FIELDS + "; SELECT int_value FROM heap_graph_primitive"),
                         [("Pair.right", "Pair"), ("Pair.left", "Pair"), (7,), (None,)])
        self.assertEqual(self.faults(dump),
                         {"hprof_field_value_errors": 1, "hprof_reference_errors": 1,
                          "hprof_class_errors": 1})

    def test_a_bad_id_size_is_named(self):
        self.assert_refused([self.write("dump", b"JAVA PROFILE 1.0.2\0\0\0\0\5" + bytes(40)), "-Q", COUNT],
                            "ids of 5 bytes")

    def test_a_file_that_changes_fails_the_queries_that_read_it(self):
        dump = Dump()
        dump.array(INT, [1])
        for change in b"", bytes(dump) + b"more":
            path = self.folder / self.write("dump", bytes(dump))
            with subprocess.Popen([HEAPSQL, path], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                  stderr=subprocess.PIPE, env=self.env, text=True) as shell:
                print("SELECT 'loaded';", file=shell.stdin, flush=True)
                self.assertTrue(any("loaded" in line for line in shell.stdout))
                path.write_bytes(change)
                output, errors = shell.communicate("SELECT array_data_hash FROM heap_graph_object_data;\n"
                                                   f"SELECT c.name FROM {OBJECTS};\n", PATIENCE)
            self.assertIn("the dump's file has changed since it was loaded", errors)
            self.assertIn("int[]", output)

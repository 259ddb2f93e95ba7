"""Field values, strings, arrays, threads and waste."""
import json
import math
import random
import re
import struct
from pathlib import Path

from support.dumps import (BOOLEAN, BYTE, CHAR, DOUBLE, FLOAT, INT, JAVA_FRAME, LONG, OBJECT, OBJECTS, SHORT,
                           Dump, DumpTest, sample)

VALUES = {BOOLEAN: 1, CHAR: 0xfffe, FLOAT: -1.5, DOUBLE: 1e100, BYTE: -2, SHORT: -3, INT: -4, LONG: -2**63}
TYPE_NAMES = ["boolean", "char", "float", "double", "byte", "short", "int", "long"]
TEXTS = "SELECT value_string FROM heap_graph_object_data WHERE field_set_id NOT NULL"


class Strings(Dump):
    def __init__(self):
        super().__init__()
        self.string_class = self.add_class("java/lang/String", {"value": OBJECT, "coder": BYTE})

    def text(self, text):
        wide = max(map(ord, text), default=0) > 255
        data = text.encode("utf-16-le" if wide else "latin-1", "surrogatepass")
        return self.instance(self.string_class, self.array(BYTE, memoryview(data).cast("b")), wide)


class Values(DumpTest):
    def test_fields_of_every_type(self):
        dump = Dump()
        box = dump.add_class("Box", {f"f{kind}": kind for kind in VALUES},
                             {f"s{kind}": (kind, value) for kind, value in VALUES.items()})
        dump.instance(box, *VALUES.values())
        rows = self.rows(dump, """SELECT field_name, field_type, coalesce(bool_value, char_value, float_value,
            double_value, byte_value, short_value, int_value, long_value) FROM heap_graph_object o
            JOIN heap_graph_object_data d ON d.id = o.object_data_id
            JOIN heap_graph_primitive USING (field_set_id)""")
        self.assertEqual(rows, [(f"{prefix}{kind}", name, value) for prefix in ("s", "Box.f")
                                for (kind, value), name in zip(VALUES.items(), TYPE_NAMES)])

    def test_arrays_as_bytes_and_json(self):
        dump = Dump()
        dump.array(SHORT, [1, -2])
        dump.array(BOOLEAN, [0, 7])
        dump.array(LONG, [2**60])
        dump.array(DOUBLE, [0.1, math.inf])
        rows = self.rows(dump, """SELECT array_element_type, array_element_count,
            hex(__intrinsic_heap_graph_array(array_data_id)), __intrinsic_heap_graph_array_json(array_data_id)
            FROM heap_graph_object_data""")
        self.assertEqual([(*row[:3], json.loads(row[3])) for row in rows], [
            ("short", 2, "0100FEFF", [1, -2]), ("boolean", 2, "0001", [False, True]),
            ("long", 1, "0000000000000010", [str(2**60)]),
            ("double", 2, struct.pack("<2d", 0.1, math.inf).hex().upper(), [0.1, "Infinity"])])

    def test_strings_of_any_length_become_utf_8(self):
        dump = Strings()
        texts = ["", "a\0b", "é" * 40000, "x" + "🚀" * 20000]
        for text in [*texts, "half \ud83d of a pair \ud83d"]:
            dump.text(text)
        self.assertEqual(self.rows(dump, TEXTS),
                         [(text,) for text in [*texts, "half \ufffd of a pair \ufffd"]])

    def test_old_strings_share_an_array(self):
        dump = Dump()
        string = dump.add_class("java/lang/String", {"value": OBJECT, "offset": INT, "count": INT})
        letters = dump.array(CHAR, list(map(ord, "shared")))
        for offset, count in (0, 6), (2, 3), (4, 3), (-1, 1):
            dump.instance(string, letters, offset, count)
        self.assertEqual(self.rows(dump, TEXTS), [("shared",), ("are",), (None,), (None,)])

    def test_look_ups_and_order_equal_those_of_a_plain_copy(self):
        chance = random.Random(2)
        dump = Strings()
        strings = [dump.text(chance.choice(["b", "a", "5", "Ω", "[1]", ""])) for _ in range(60)]
        array = dump.add_class("[Ljava/lang/String;")
        for _ in range(5):
            dump.object_array(array, [chance.choice([0, *strings[:2]]) for _ in range(13)])
        tests = "= 'a'", "= ''", "= 5", "= '[1]'", "= '[01]'", "= '[12]'", "= '<class>'", "IS NULL", "> '[1]'"
        columns = {"heap_graph_object_data": "value_string", "heap_graph_reference": "field_name"}
        for table, column in columns.items():
            queries = [f"SELECT id FROM @ WHERE {column} {test} ORDER BY id;" for test in tests]
            queries += [f"SELECT {column} FROM @ ORDER BY 1 DESC;",
                        f"SELECT {column}, count(*) FROM @ GROUP BY 1;",
                        f"SELECT count(*) FROM @ a JOIN @ b USING ({column});"]
            script = "".join(queries * 2)  # The second time, there is an index.
            on_copy = f"CREATE TABLE copy AS SELECT * FROM {table};" + script.replace("@", "copy")
            self.assertEqual(self.rows(dump, script.replace("@", table)), self.rows(dump, on_copy))


class Threads(DumpTest):
    def test_a_frame_holds_an_object(self):
        dump = sample()
        dump.root(dump.array(LONG, [1]), 9, 0xffffffff, tag=JAVA_FRAME)
        self.assertEqual(self.rows(dump, f"""SELECT t.name, f.depth, f.class_name, method_name, source_file,
            line_number, c.name AS held FROM {OBJECTS} JOIN heap_graph_frame_object h ON h.object_id = o.id
            JOIN heap_graph_thread t ON t.id = h.thread_id
            LEFT JOIN heap_graph_thread_frame f ON f.id = h.frame_id ORDER BY t.id"""), [
            ("main", 0, "java.lang.Thread", "run", "Thread.java", 12, "java.lang.Object[]"),
            (*[None] * 6, "long[]")])


class Paths(DumpTest):
    def test_a_path_has_indexes_and_a_group_of_paths_has_none(self):
        dump = Dump()
        item = dump.add_class("Item")
        dump.root(dump.object_array(dump.add_class("[LItem;"), [dump.instance(item), 0, dump.instance(item)]))
        self.assertEqual(self.rows(dump, f"""SELECT field_name FROM {OBJECTS}, heap_graph_root_path(o.id)
            WHERE c.name = 'Item' AND step;
            SELECT instance_count, path FROM heap_graph_class_paths('Item')"""),
                         [("[0]",), ("[2]",), (2, "Item[] -> Item")])


class Waste(DumpTest):
    def setUp(self):
        super().setUp()
        self.dump = Strings()
        self.objects = self.dump.add_class("[Ljava/lang/Object;")
        self.list = self.dump.add_class("java/util/ArrayList", {"elementData": OBJECT})
        self.cache = self.dump.add_class("app/Cache", {"items": OBJECT})

    def hold(self, *elements):
        dump = self.dump
        array = dump.object_array(self.objects, elements)
        dump.root(dump.instance(self.cache, dump.instance(self.list, array)))

    def waste(self, columns, table):
        return self.rows(self.dump, f"SELECT {columns}, wasted_size FROM heap_graph_{table} "
                         "WHERE holder_class_name = 'java.util.ArrayList' AND owner_class_name = 'app.Cache'")

    def test_duplicate_strings(self):
        dump = self.dump
        dump.text("copy")  # Unreachable.
        shared = dump.array(BYTE, b"copy")
        self.hold(dump.text("copy"), dump.text("alone"),
                  *(dump.instance(dump.string_class, shared, 0) for _ in range(2)))
        self.assertEqual(self.waste("value, count", "duplicate_string"), [("copy", 3, 2 * 24 + 24)])
        self.assertEqual(self.rows(dump, "SELECT * FROM heap_graph_duplicate_array"), [])

    def test_duplicate_arrays(self):
        arrays = (INT, 2), (INT, 2), (INT, 3), (SHORT, 2), (INT, 2)
        self.hold(*(self.dump.array(kind, [1, last]) for kind, last in arrays))
        self.assertEqual(self.waste("class_name, length, count", "duplicate_array"), [("int[]", 2, 3, 48)])

    def test_the_arrays_that_android_makes_up_are_no_waste(self):
        dump = Dump(android=True)
        for name in "A", "B":
            dump.root(dump.add_class(name, statics={"$classOverhead": (OBJECT, dump.array(BYTE, [0] * 8))}))
        self.assertEqual(self.rows(dump, "SELECT * FROM heap_graph_duplicate_array"), [])

    def test_sparse_arrays(self):
        self.hold(0, 0)
        self.hold(self.cache, *[0] * 9)
        self.hold(self.cache, 0)
        self.assertEqual(self.waste("count, empty_count, slot_count, null_count", "sparse_array"),
                         [(2, 1, 12, 11, 24 + 9 * 4)])


class Manual(DumpTest):
    def test_its_queries_run(self):
        page = (Path(__file__).resolve().parents[2] / "docs/reference/formats.md").read_text()
        rows = self.rows(sample(), "".join(re.findall(r"```sql\n(.*?)```", page, re.DOTALL)))
        self.assertEqual([row[0] for row in rows], ["main", "main"])

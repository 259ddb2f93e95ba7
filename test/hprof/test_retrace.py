"""What R8's and ProGuard's mappings say about lines, frames and merged classes."""
import json
import tarfile

from support import field, heap_dump, packet
from support.dumps import BYTE, INT, JAVA_FRAME, OBJECT, OBJECTS, THREAD_OBJECT, Dump, DumpTest

SYNTHESIZED = "# {'id':'com.android.tools.r8.synthesized'}"
MAPPING = f"""# {{ id: 'com.android.tools.r8.mapping', version: '2.2' }}
app.Cache -> a:
# {{"id":"sourceFile","fileName":"Cache.kt"}}
    int count -> a
      {SYNTHESIZED}
    10:12:void put(int) -> a
    void flush(byte[]) -> a
    1:3:void load():40:42 -> b
    4:6:void load():50 -> b
    7:9:void load():60:60 -> b
    1:2:void app.Log.note():7:8 -> c
    1:2:void app.Util.copy():20 -> c
    1:2:void save():30 -> c
    5:9:void get() -> d
    5:9:void get(int) -> d
    5:9:void peek() -> d
    0:65535:void app.Log.note():3:3 -> e
    0:65535:void clear():33 -> e
    4:4:int fill(int):98:98 -> s
    5:5:void app.Log.note():9:9 -> s
    5:5:int fill(int):100 -> s
    27:27:int fill(int):0:0 -> s
      # {{ 'id':'com.android.tools.r8.outlineCallsite', 'positions': {{ '1': 4, '2': 5 }} }}
app.Cache$$Outline -> o:
    1:2:int m():0:1 -> m
      {SYNTHESIZED}
      # {{"id":"com.android.tools.r8.outline"}}
app.Cache$$Lambda -> l:
    1:1:void app.Cache.lambda$0():70:70 -> run
    1:1:void run():0 -> run
      {SYNTHESIZED}
    2:2:void run():0:0 -> run
app.Log -> R8$$REMOVED$$CLASS$$0:
# {{"id":"sourceFile","fileName":"Logging.kt"}}
app.Main -> m:
"""
MAIN = ("x.main", 1)
# A stack as it ran and as the source has it, innermost frame first.
STACKS = [
    ([("a.a", 11)], ["app.Cache.put Cache.kt:11"]),
    ([("a.a", 99)], ["app.Cache.flush Cache.kt:99"]),
    ([("a.b", 2), ("a.b", 5), ("a.b", 9)],
     ["app.Cache.load Cache.kt:41", "app.Cache.load Cache.kt:50", "app.Cache.load Cache.kt:60"]),
    ([("a.c", 2)], ["app.Log.note Logging.kt:8", "app.Util.copy :20", "app.Cache.save Cache.kt:30"]),
    ([("a.e", 0)], ["app.Log.note Logging.kt:3", "app.Cache.clear Cache.kt:33"]),
    ([("o.m", 1), ("a.s", 27)], ["app.Cache.fill Cache.kt:98"]),
    ([("a.a", 10), ("o.m", 2), ("a.s", 27)],
     ["app.Cache.put Cache.kt:10", "app.Log.note Logging.kt:9", "app.Cache.fill Cache.kt:100"]),
    ([("l.run", 1)], ["app.Cache.lambda$0 Cache.kt:70"]),
    ([("a.a", 12), ("l.run", 2)], ["app.Cache.put Cache.kt:12"]),
    ([("l.run", 2)], []),
]
PROFILE_STACK = """INCLUDE PERFETTO MODULE callstacks.stack_profile;
    SELECT name || ' ' || ifnull(source_file, '') || ':' || line_number
    FROM _callstacks_for_stack_profile_samples!(heap_profile_allocation)"""


def profile(*stacks):
    """A pprof profile. A frame is a name and a line, or a list of them that the runtime has inlined."""
    strings, body, count = ["", "inuse_space", "bytes"], field(1, field(1, 1) + field(2, 2)), 0
    for stack in stacks:
        locations = b""
        for frame in stack:
            lines = b""
            for name, line in frame if isinstance(frame, list) else [frame]:
                strings.append(name)
                body += field(5, field(1, len(strings)) + field(2, len(strings) - 1))
                lines += field(4, field(1, len(strings)) + field(2, line))
            count += 1
            body += field(4, field(1, count) + field(3, count) + lines)
            locations += field(1, count)
        body += field(2, locations + field(2, 100))
    return body + b"".join(field(6, text.encode()) for text in strings)


def thread_dump(stack):
    """The innermost frame holds an array."""
    dump = Dump()
    classes = {name: dump.add_class(name) for name in sorted({frame.split(".")[0] for frame, _ in stack})}
    dump.stack(5, [(classes[frame.split(".")[0]], frame.split(".")[1], "", line) for frame, line in stack])
    dump.root(dump.instance(dump.add_class("java/lang/Thread")), 1, 5, tag=THREAD_OBJECT)
    dump.root(dump.array(BYTE, [1]), 1, 0, tag=JAVA_FRAME)
    return dump


class Frames(DumpTest):
    def setUp(self):
        super().setUp()
        self.write("map", MAPPING.encode())

    def column(self, data, sql):
        return [row[0] for row in self.rows(data, sql, "--mapping", "map")]

    def profile_stack(self, data):
        sql = PROFILE_STACK.replace("name ||", "id, parent_id, name ||")
        nodes = {parent: (id, text) for id, parent, text in self.rows(data, sql, "--mapping", "map")}
        stack, id = [], None
        while id in nodes:
            id, text = nodes[id]
            stack.insert(0, text)
        return stack

    def thread_stack(self, data):
        return self.column(data, """SELECT class_name || '.' || method_name || ' ' || ifnull(source_file, '')
            || ':' || ifnull(line_number, '') FROM heap_graph_thread_frame WHERE depth = id ORDER BY id""")

    def test_profiles(self):
        for stack, expected in STACKS:
            with self.subTest(stack):
                self.assertEqual(self.profile_stack(profile([*stack, MAIN])), [*expected, "x.main :1"])

    def test_threads(self):
        for stack, expected in STACKS:
            with self.subTest(stack):
                self.assertEqual(self.thread_stack(thread_dump([*stack, MAIN])), [*expected, "x.main :1"])

    def test_one_call_of_an_outline_stands_for_several_lines(self):
        data = profile([("o.m", 1), ("a.s", 27)], [("o.m", 2), ("a.s", 27)])
        self.assertCountEqual(self.column(data, PROFILE_STACK), [
            "app.Cache.fill Cache.kt:98", "app.Cache.fill Cache.kt:100", "app.Log.note Logging.kt:9"])

    def test_methods_that_the_runtime_inlined(self):
        self.assertEqual(self.profile_stack(profile([[("a.b", 2), ("y.z", 4), ("a.a", 11)]])),
                         ["app.Cache.load Cache.kt:41", "y.z :4", "app.Cache.put Cache.kt:11"])

    def test_ambiguous_methods_are_all_given(self):
        dump = thread_dump([("a.d", 6), ("a.a", 0), ("a.c", 0), ("m.kept", 3)])
        self.assertEqual(self.thread_stack(dump), [
            "app.Cache.get | app.Cache.peek :", "app.Cache.flush | app.Cache.put :", "app.Cache.save :",
            "app.Main.kept :3"])

    def test_a_local_variable_is_of_the_method_that_ran(self):
        for stack, expected in ([("a.c", 1)], "save"), ([("o.m", 1), ("a.s", 27)], "fill"):
            self.assertEqual(self.column(thread_dump(stack), """SELECT method_name FROM
                heap_graph_frame_object JOIN heap_graph_thread_frame f ON f.id = frame_id"""), [expected])

    def test_a_bundle_with_its_mapping_again(self):
        self.write("map", b"a -> a:\n    1:99:void b():11:109 -> b\n")
        for data, read in (profile([("a.b", 2)]), self.profile_stack), (thread_dump([("a.b", 2)]),
                                                                        self.thread_stack):
            self.heapsql("bundle", self.write("input", bytes(data)), "bundle.tar", "--mapping", "map")
            self.assertEqual(read("bundle.tar"), ["a.b :12"])
            self.assertEqual(self.warnings, "")
            (self.folder / "bundle.tar").unlink()

    def test_a_bundle_with_another_mapping(self):
        self.heapsql("bundle", self.write("input", profile([("a.b", 2)])), "bundle.tar", "--mapping", "map")
        self.write("map", b"app.Other -> z:\n    1:9:void run():11:19 -> b\n")
        self.assertEqual(self.profile_stack("bundle.tar"), ["app.Cache.load Cache.kt:41"])
        self.assertIn("matches nothing", self.warnings)

    def test_packets_with_only_the_first_source_line(self):
        methods = [field(4, field(1, b"c") + field(2, name) + field(3, 1) + field(4, 3) + field(5, line))
                   for name, line in ((b"app.Log.note", 7), (b"save", 30))]
        packets = packet(field(64, field(3, field(1, b"a") + field(2, b"app.Cache") + b"".join(methods))))
        self.write("input", profile([("a.c", 2)]))
        self.write("deobfuscation.pb", packets)
        with tarfile.open(self.folder / "old.tar", "w") as bundle:
            bundle.add(self.folder / "input", "trace.perfetto")
            bundle.add(self.folder / "deobfuscation.pb", "deobfuscation.pb")
        self.assertCountEqual(self.rows("old.tar", PROFILE_STACK),
                              [("app.Log.note :7",), ("app.Cache.save :30",)])


def comment(kind, **values):
    return f"# {json.dumps({'id': f'com.android.tools.r8.{kind}', **values})}\n"


def part(name, id, **values):
    return {"name": name, "classId": id, **values}


class MergedClasses(DumpTest):
    def instances(self, mapping, *ids, id_field="c"):
        """Each instance's class, and the name of its field `b`."""
        dump = Dump(android=True)
        merged = dump.add_class("a", {id_field: BYTE, "d": INT, "b": OBJECT})
        for id in ids:
            dump.root(dump.instance(merged, *id, dump.array(BYTE, [1])))
        return self.rows(dump, f"""SELECT c.deobfuscated_name, deobfuscated_field_name FROM {OBJECTS}
            JOIN heap_graph_reference ON owner_id = o.id WHERE c.name = 'a' ORDER BY o.id""",
                         "--mapping", self.write("map", mapping.encode()))

    def test_a_comment_lists_them(self):
        mapping = "Small -> a:\n" + comment("mergedClasses", classIdField="$r8$classId", mergedClasses=[
            part("Small", 0), part("Big", "1"), part("Other", 2),
            part("Pair", 3, classIdField="d", mergedClasses=[part("Left", 0), part("Right", 1)])])
        mapping += " byte $r8$classId -> c\n byte[] Big.pixels -> b\n int[] label -> b\n"
        self.assertEqual(self.instances(mapping, (1, 7), (0, 7), (2, 7), (3, 1), (1, 0), (9, 0)), [
            ("Big", "Big.pixels"), ("Small", "Small.label"), ("Other", "Other.b"), ("Right", "Right.b"),
            ("Big", "Big.pixels"), ("Small$$Merged9", "Small$$Merged9.b")])

    def test_each_has_an_entry_of_its_own(self):
        suffixes = ["$$0", "$$1"]
        mapping = ("MERGED$$CLASS$$Small -> a:\n" + comment("mergedClasses", additionalMappings=suffixes)
                   + "Small -> a$$0:\n" + comment("mergedClassId", value={"c B": 0}) + " int[] label -> b\n"
                   + "Big -> a$$1:\n" + comment("mergedClassId", value={"c B": 1}) + " int[] pixels -> b\n")
        self.assertEqual(self.instances(mapping, (1, 0), (0, 0)),
                         [("Big", "Big.pixels"), ("Small", "Small.label")])

    def test_without_a_comment_the_members_tell(self):
        mapping = "Small -> a:\n byte[] Big.pixels -> b\n 1:1:void Log.note():3 -> f\n 1:1:void f():5 -> f\n"
        expected = [("Small", "Small.b"), ("Big", "Big.pixels")]
        self.assertEqual(self.instances(mapping, (0, 0), (1, 0), id_field="$r8$classId"), expected)
        self.assertEqual(self.instances(mapping, (1, 0)), [("Small", "Big.pixels")])
        mapping += " int $r8$classId -> c\n"
        self.assertEqual(self.instances(mapping, (0, 0), (1, 0)), expected)
        mapping += " 1:1:void Other.<init>():3:3 -> <init>\n 1:1:void <init>(int):0 -> <init>\n"
        mapping += SYNTHESIZED
        self.assertEqual(self.instances(mapping, (2, 0))[0][0], "Big | Other")

    def test_a_trace_without_values_gets_every_name(self):
        self.write("map", b"Small -> Box:\n int $r8$classId -> c\n byte[] Big.pixels -> b\n")
        self.assertEqual(self.rows(heap_dump(), "SELECT deobfuscated_name FROM heap_graph_class", "--mapping",
                                   "map"), [("Big | Small",)])

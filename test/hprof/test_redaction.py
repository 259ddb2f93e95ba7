"""heapsql redact: nothing of the data is left, and nothing of the graph is lost."""
import gzip
import io
import lzma
import struct
import subprocess
import zipfile
from pathlib import Path

from support import PATIENCE
from support.dumps import BOOLEAN, BYTE, CHAR, INT, LONG, OBJECT, OBJECTS, Dump, DumpTest, record, sample
from support.reporting import ReportTest

PASSWORD = "hunter2-tr0ub4dor"
NUMBER, = struct.unpack(">q", PASSWORD[:8].encode())
SPELLINGS = [PASSWORD[:8].encode(encoding) for encoding in ("latin-1", "utf-16-le", "utf-16-be")]
GRAPH = f"""SELECT o.id, c.name, self_size, native_size, reachable, root_type, heap_type FROM {OBJECTS};
    SELECT owner_id, owned_id, field_name FROM heap_graph_reference;
    SELECT * FROM heap_graph_thread_frame; SELECT * FROM heap_graph_frame_object"""


def secretive(android=False, id_size=None):
    dump = sample(android, id_size)
    if android:
        dump.heap.insert(0, dump.pack("BI#", 0xfe, 65, dump.string("app")))
    late = dump.new_id()
    base = dump.add_class("Base", {"inherited": LONG}, {"shared": (LONG, NUMBER), "next": (OBJECT, late)})
    account = dump.add_class("Account", {"size": LONG, "next": OBJECT}, superclass=base)
    dump.root(dump.instance(account, NUMBER, dump.array(CHAR, PASSWORD.encode()), NUMBER, id=late))
    dump.heap.insert(int(android), dump.heap.pop(-2))  # Before its class, as on Android.
    dump.array(BYTE, PASSWORD.encode() * 20000)
    pool = dump.add_class("Pool")
    reserved = NUMBER >> (32 if dump.id_format == "I" else 0)
    dump.heap[-1] = dump.pack("B#I6#IHHBqHH", 0x20, pool, 0, 0, 0, 0, 0, reserved, reserved, 8, 1, 7, LONG,
                              NUMBER, 0, 0)
    dump.definitions += [record(0x0a, dump.pack("I#I3#", 1, 0, 5, dump.string(PASSWORD), 0, 0)),
                         record(0x0d, PASSWORD.encode())]
    return dump


class Redaction(DumpTest, ReportTest):
    def redact(self, data):
        (self.folder / "out").unlink(missing_ok=True)
        self.assertEqual(self.output("redact", self.write("in", bytes(data)), "out"), "")
        return (self.folder / "out").read_bytes()

    def assert_only_graph_is_left(self):
        self.assertTrue(all(s in (self.folder / "in").read_bytes() for s in SPELLINGS[::2]))
        redacted = (self.folder / "out").read_bytes()
        self.assertEqual([s for s in (*SPELLINGS, b"hunt\0") if s in redacted], [])
        self.assertTrue(self.rows("in", GRAPH) == self.rows("out", GRAPH, "--strict"))
        self.assertIn("redacted", self.warnings)

    def test_a_real_jvms_password_is_gone_and_its_report_is_the_same(self):
        subprocess.run(["javac", "-d", self.folder, Path(__file__).with_name("Secretive.java")], check=True)
        subprocess.run(["java", "-XX:-UseCompressedOops", "-cp", self.folder, "Secretive",
                        self.folder / "real.hprof"], check=True, timeout=PATIENCE)
        self.redact((self.folder / "real.hprof").read_bytes())
        self.assert_only_graph_is_left()
        before, after = self.json("report", "in"), self.json("report", "out")
        self.assertEqual([note["kind"] for note in after["notes"]], ["redacted"])
        self.assertEqual(after["contents"], before["contents"])
        for key in "suspects", "classes":
            self.assertEqual(*([(row["size"], row["count"], row.get("fingerprint")) for row in heap[key]]
                               for heap in (before["heaps"][0], after["heaps"][0])))
        self.assertEqual({row["kind"] for row in after["heaps"][0]["waste"]},
                         {"sparse_arrays", "empty_collections", "oversized_collections", "boxed_numbers"})
        self.assertEqual(self.rows("out", """SELECT count(value_string) FROM heap_graph_object_data;
            SELECT count(name) FROM heap_graph_thread"""), [(0,), (0,)])
        self.assertEqual(self.heapsql("check", "out", "--max-size", "1G").returncode, 0)

    def test_every_hiding_place(self):
        for android, id_size in (False, 8), (False, 4), (True, 4):
            with self.subTest(android=android, id_size=id_size):
                once = self.redact(secretive(android, id_size))
                self.assert_only_graph_is_left()
                self.assertEqual(self.redact(once), once)

    def test_a_names_id_that_a_later_dump_gives_to_a_literal(self):
        first, second = sample(), Dump()
        second.strings = {str(i): i for i in range(1, 3)}
        second.string(PASSWORD)
        second.strings.update({str(i): i for i in range(100, 200)})
        later = second.add_class("Later", {"x": OBJECT})
        second.root(second.instance(later, second.array(CHAR, PASSWORD.encode())))
        self.redact(bytes(first) + b"".join(second.definitions) + second.segment(5) + bytes(secretive()))
        self.assert_only_graph_is_left()

    def test_values_that_sizes_and_reports_need(self):
        dump = Dump(android=True)
        activity = dump.add_class("android.app.Activity", {"mDestroyed": BOOLEAN, "mIdent": INT})
        registry = dump.add_class("libcore.util.NativeAllocationRegistry", {"size": LONG, "free": LONG})
        dump.root(dump.instance(activity, 1, 7))
        dump.instance(registry, 9, 7)
        dump.instance(dump.add_class("a", {"$r8$classId": INT}), 3)
        dump.instance(dump.add_class("android.util.ArrayMap", {"mSize": INT, "mHash": INT}), 5, 7)
        self.redact(dump)
        self.assertEqual(self.rows("out", """SELECT coalesce(bool_value, int_value, long_value)
            FROM heap_graph_primitive"""), [(1,), (0,), (9,), (0,), (3,), (5,), (0,)])
        self.assertEqual(len(self.heap("report", "out")["destroyed"]), 1)

    def test_an_old_jvms_word_size(self):
        dump = Dump(id_size=4)
        string = dump.add_class("java/lang/String", {"value": OBJECT})
        entry = dump.add_class("java/util/Hashtable$Entry", {"key": OBJECT, "value": OBJECT})
        texts = [dump.instance(string, dump.array(CHAR, text))
                 for text in (b"sun.arch.data.model", b"64", PASSWORD.encode())]
        dump.root(dump.instance(entry, *texts[:2]))
        dump.array(BYTE, PASSWORD.encode())
        self.redact(dump)
        self.assert_only_graph_is_left()

    def test_compressed_and_piped_input(self):
        dump = bytes(secretive())
        plain = self.redact(dump)
        for compress in gzip.compress, lzma.compress:
            self.assertEqual(self.redact(compress(dump)), plain)
        self.assertEqual(self.heapsql("redact", "-", "-", stdin=gzip.compress(dump)).stdout, plain)

    def test_the_copy_is_private_and_replaces_no_dump(self):
        self.write("in", bytes(sample()))
        self.folder.chmod(0o755)
        (self.folder / "in").chmod(0o644)
        self.output("redact", "in", "out")
        self.assertEqual((self.folder / "out").stat().st_mode & 0o777, 0o600)
        self.assert_refused(["redact", "out", "in"], "--force")
        self.assert_refused(["redact", "out", "-o", "in"], "--force")
        self.assert_refused(["redact", "in", "in", "--force"], "is an input")
        self.assert_refused(["redact", "in"], "name of its copy")
        self.assert_refused(["redact", "absent", "new"], "cannot open")

    def test_what_is_not_understood_is_refused(self):
        def changed(part, extra):
            dump = sample()
            getattr(dump, part).append(extra(dump))
            return bytes(dump)

        def instance_of(dump, class_id):
            return dump.pack("B#I#Iq", 0x21, dump.new_id(), 0, class_id, 8, NUMBER)

        whole, archive = bytes(sample()), io.BytesIO()
        with zipfile.ZipFile(archive, "w") as members:
            members.writestr("a.hprof", whole)
        wrong_sum = bytearray(gzip.compress(whole))
        wrong_sum[-6] ^= 1
        for data, cause in [
                (whole[:-20], "ends inside"), (whole[:-9], "before its end"),
                (whole + b"hunter2" * 3, "damaged"),
                (gzip.compress(whole)[:-4], "cut off"), (wrong_sum, "checksum"),
                (changed("definitions", lambda dump: record(0x77, b"hunter2")), "no HPROF record"),
                (changed("definitions", lambda dump: record(2, bytes(24) + b"hunter2")), "length"),
                (changed("heap", lambda dump: b"hunter2"), "no HPROF record"),
                (changed("heap", lambda dump: instance_of(dump, 99)), "class does not say"),
                (changed("heap", lambda dump: instance_of(dump, dump.add_class("Empty"))), "does not say"),
                (changed("heap", lambda dump: instance_of(dump, dump.add_class("Loop", superclass=7, id=7))),
                 "class does not say"),
                (archive.getvalue(), "archive"), ((self.folder / "trace").read_bytes(), "only an HPROF"),
                (b"", "empty")]:
            with self.subTest(cause):
                self.assert_refused(["redact", self.write("in", data), "out"], cause)
                self.assertEqual({path.name for path in self.folder.iterdir()}, {"in", "trace"})

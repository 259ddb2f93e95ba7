"""Archives, formats that are refused by name, and the ways in which an HPROF dump can arrive."""
import gzip
import os
import struct
import subprocess
import tarfile
import zipfile

from support import HEAPSQL, ShellTest, field, heap_dump, heap_profile, packet
from support.archives import Unseekable, filler, tar_of, zip_of

CLASSES = "SELECT name, deobfuscated_name AS real FROM heap_graph_class WHERE name = 'Box'"
NAMED_BOX = '"name","real"\n"Box","app.Crate"\n'
OBJECTS = "SELECT count(*) AS n FROM heap_graph_object"
MAPPING = field(1, field(64, field(3, field(1, b"Box") + field(2, b"app.Crate"))))


def hprof():
    """A JVM dump with the class Box and an array of ten references."""
    def record(tag, body):
        return struct.pack(">BII", tag, 0, len(body)) + body

    names = heap = b""
    for n, name in enumerate([b"Box", b"[LBox;"], 1):
        names += record(1, struct.pack(">Q", n) + name) + record(2, struct.pack(">IQIQ", n, n << 8, 0, n))
        heap += struct.pack(">BQI6QI3H", 0x20, n << 8, *[0] * 11)
    heap += struct.pack(">BQIQI", 0x21, 0x1000, 0, 1 << 8, 0)
    heap += struct.pack(">BQIIQ10Q", 0x22, 0x2000, 0, 10, 2 << 8, *[0x1000] * 10)
    return b"JAVA PROFILE 1.0.2\0" + struct.pack(">IQ", 8, 1) + names + record(0x1c, heap) + record(0x2c, b"")


class Archives(ShellTest):
    def strictly(self, data, sql=OBJECTS):
        done = self.heapsql(self.write("archive", data), "--strict", "-Q", sql)
        return done.returncode, done.stdout.decode(), done.stderr.decode()

    def test_every_kind_reads_from_a_file_and_a_pipe(self):
        members = {"out/mapping": MAPPING, "out/trace": filler(1500000) + heap_dump()}
        kinds = {f"tar {c}": tar_of(members, c) for c in ("", "gz", "bz2", "xz")}
        kinds["tar zstd"] = subprocess.run(["zstd"], input=kinds["tar "], stdout=subprocess.PIPE).stdout
        kinds["gnu tar"] = tar_of(members, format=tarfile.GNU_FORMAT)
        for method in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            kinds[f"zip {method}"] = zip_of(members, method)
            kinds[f"streamed zip {method}"] = zip_of(members, method, Unseekable)
        kinds["small zip"] = zip_of({"trace.gz": gzip.compress(heap_dump()), "mapping": MAPPING})
        for kind, data in kinds.items():
            with self.subTest(kind):
                self.assertEqual(self.output(self.write("archive", data), "-Q", CLASSES), NAMED_BOX)
                self.assertEqual(self.output("-", "-Q", CLASSES, stdin=data), NAMED_BOX)

    def test_each_member_has_a_trace_id(self):
        data = zip_of({"a": heap_dump(), "b": gzip.compress(heap_profile()), "c": b"main;work 3\n"})
        sql = "SELECT trace_id, str_value FROM metadata WHERE name = 'trace_type'"
        self.assertEqual(self.strictly(data, sql),
                         (0, '"trace_id","str_value"\n1,"proto"\n3,"proto"\n4,"collapsed_stack"\n', ""))

    def test_hidden_and_irregular_members_are_skipped_and_nothing_is_unpacked(self):
        data = tar_of({
            "./d": (tarfile.DIRTYPE, ""), "./d/._trace": b"junk", ".git/HEAD": b"ref: main", "..x": b"junk",
            "../trace": heap_dump(), "soft": (tarfile.SYMTYPE, "/"), "hard": (tarfile.LNKTYPE, "../trace"),
        })
        self.assertEqual(self.strictly(data), (0, '"n"\n3\n', ""))
        self.assertEqual(sorted(os.listdir(self.folder)), ["archive", "trace"])

    def test_a_sparse_member_gets_its_zeros_back(self):
        with open(self.folder / "holes", "wb") as file:
            file.write(packet(field(900, bytes(1 << 20)))[:-(1 << 20)])
            file.seek(1 << 20, os.SEEK_CUR)
            file.write(heap_dump())
        subprocess.run(["tar", "-Scf", "holes.tar", "holes"], cwd=self.folder, check=True)
        self.assertEqual(self.output("holes.tar", "-Q", OBJECTS), '"n"\n3\n')

    def test_an_unknown_member_is_skipped_with_a_warning(self):
        code, rows, warnings = self.strictly(zip_of({
            "LÉAME\x1b": b"\nThe trace is from Tuesday.\n", "trace": heap_dump(), "empty": b"",
            "app": b"\x7fELF\2\1\1" + bytes(57), "shot": b"\x89PNG\r\n\x1a\n" + bytes(9),
            "notes": b'{"run": 1}',
        }))
        self.assertEqual((code, rows), (0, '"n"\n3\n'))
        self.assertIn("archive: warning: skipped LÉAME\\x1b: this is not a trace", warnings)
        self.assertIn("skipped empty: the file is empty", warnings)

    def test_a_mapping_may_be_in_text_form(self):
        text = "# compiler: R8\napp.Crate -> Box:\n" + "".join(f"app.C{n} -> c{n}:\n" for n in range(20000))
        for mapping in (text.encode(), text.encode("utf-16"), text[:33].encode()):
            for pack in (tar_of, zip_of):
                self.assertEqual(self.strictly(pack({"m": mapping, "trace": heap_dump()}), CLASSES),
                                 (0, NAMED_BOX, ""))

    def test_a_mapping_that_is_wrong_or_cut_is_not_used(self):
        text = b"app.Crate -> Box:\n" + b"    int size -> a\n" * 1000
        for data, cause in [(tar_of({"trace": heap_dump(), "m": text + b"junk\n"}), "m: cannot use"),
                            (tar_of({"trace": heap_dump(), "m": text})[:9000], "m: the archive is cut off")]:
            code, rows, warnings = self.strictly(data, CLASSES)
            self.assertEqual((code, rows), (3, NAMED_BOX.replace("app.Crate", "[NULL]")))
            self.assertIn(cause, warnings)

    def test_an_archive_without_a_trace_is_refused(self):
        for data, cause in [
            (zip_of({"a.jfr": b"FLR\0\0\2"}), "no file in it can be read; a.jfr: this is a Java Flight"),
            (tar_of({".hidden": heap_dump()}), "the archive holds no trace"),
            (zip_of({}), "an empty zip archive"),
        ]:
            self.assert_refused([self.write("archive", data), "-Q", OBJECTS], cause)

    def test_a_cut_archive_keeps_what_is_whole(self):
        members = {"first": heap_profile(), "second": heap_dump() + filler(400000)}
        sql = f"{OBJECTS} UNION ALL SELECT sum(size) FROM heap_profile_allocation"
        for data in (tar_of(members), tar_of(members, "gz"), zip_of(members),
                     zip_of(members, stream=Unseekable)):
            code, rows, warnings = self.strictly(data[:300000], sql)
            self.assertEqual((code, rows), (3, '"n"\n3\n4096\n'))
            self.assertIn("warning: second: the archive is cut off or damaged", warnings)
            self.assertIn("\n    truncated_input: 1", warnings)

    def test_a_cut_inside_a_header_is_told(self):
        code, rows, warnings = self.strictly(tar_of({"a": heap_dump(), "b": heap_dump()})[:1100])
        self.assertEqual((code, rows), (3, '"n"\n3\n'))
        self.assertIn("warning: the archive is cut off or damaged", warnings)

    def test_members_after_a_damaged_one_are_read(self):
        tar = bytearray(tar_of({"a": MAPPING, "b": b"x" * 2000, "c": heap_dump()}))
        tar[1024] ^= 1
        encrypted = bytearray(zip_of({"a": b"x" * 2000, "b": MAPPING, "c": heap_dump()}))
        encrypted[6] |= 1
        for data in (tar, encrypted, zip_of({"a": b"\x1f\x8b\x09\x01", "b": MAPPING, "c": heap_dump()})):
            code, rows, warnings = self.strictly(data, CLASSES)
            self.assertEqual((code, rows), (3, NAMED_BOX), warnings)
            self.assertEqual(warnings.count("warning:"), 1, warnings)


class Refusals(ShellTest):
    def test_known_formats_are_named(self):
        for data, name in [
            (b"\0\x12portable heap dump\0\0\0\6", "IBM portable heap dump"),
            (b'{"snapshot":{"meta":{"node_fields":[]}}}', "V8 heap snapshot"),
            (b'\xef\xbb\xbf{\r\n "snapshot": {"meta": {"node_fields": []}}}', "V8 heap snapshot"),
            (gzip.compress(b"FLR\0\0\0\0\x09"), "the compressed data is a Java Flight Recorder"),
            (b"// Version: JRE 17\n0xE0000000 [16] OBJ java/lang/Object\n", "classic heap dump"),
            (b"\x14\0\0\0!FastSerialization.1\4\4\1" + bytes(12) + b"GCHeapDump", "dotnet-gcdump report"),
            (b"Nettrace\x14\0\0\0!FastSerialization.1", "(nettrace), which heapsql does not read; open it"),
            (b"memray\0\x0b\0\0\0", "Memray capture"),
            (b"dartheap\0\4main", "Dart heap snapshot"),
            (b'{"type":"ROOT", "root":"vm", "references":["0x1"]}\n', "Ruby heap dump"),
            (b"\xcf\xfa\xed\xfe" + bytes(8) + b"\4\0\0\0", "Mach-O core dump"),
            (b"go1.7 heap dump\n\6", "take a profile from /debug/pprof/heap"),
            (b"\x7fELF\2\1\1" + bytes(9) + b"\4\0", "--core FILE`, and else use `heapsql record`"),
            (b"\x7fELF\2\1\1" + bytes(9) + b"\4\0", "ELF core dump"),
            (b"\x7fELF\2\2\1" + bytes(9) + b"\0\4", "ELF core dump"),
            (b"\x7fELF\2\1\1" + bytes(9) + b"\3\0", "ELF program or library"),
            (b'\n{"traceEvents": [{"ph": "B"}]}', "JSON trace"),
            (b"# tracer: nop\n#\n", "systrace"),
            (b"PERFILE2h\0", "perf.data"),
            (b"# A comment\r\napp.Crate -> a.a:\r\n    int size -> a\r\n", "ProGuard or R8 mapping"),
            (b"JAVA PROFILE 1.0.1, created Tue Mar  3\n", "HPROF file in text form"),
            (b"Dear reader,\n", "not a trace, heap dump or profile in a format that heapsql knows"),
        ]:
            with self.subTest(name):
                self.assert_refused(["-", "-Q", OBJECTS], name, stdin=data)


class HeapDumps(ShellTest):
    ARRAY_SIZE = ("SELECT self_size FROM heap_graph_object o JOIN heap_graph_class c ON c.id = o.type_id "
                  "WHERE c.name = 'Box[]'")

    def test_a_dump_reads_the_same_however_it_arrives(self):
        sql = ("SELECT * FROM heap_graph_object; "
               "SELECT int_value, str_value FROM metadata WHERE trace_id NOT NULL")
        dump = hprof()
        expected = self.output(self.write("dump", dump), "-Q", sql)
        self.assertIn(f'"art_hprof"\n{len(dump)},', expected)
        many_members = b"".join(gzip.compress(dump[at:at + 50]) for at in range(0, len(dump), 50))
        for data in (dump, many_members, tar_of({"dump": dump})):
            self.assertEqual(self.output("-", "-Q", sql, stdin=data), expected)
            self.assertEqual(self.output(self.write("dump", data), "-Q", sql), expected)

    def test_a_mapping_applies_before_or_after_the_dump(self):
        for members in ({"a": hprof(), "b": MAPPING}, {"a": MAPPING, "b": hprof()}):
            self.assertEqual(self.output("-", "-Q", CLASSES, stdin=zip_of(members)), NAMED_BOX)

    def test_only_a_plain_file_needs_no_temporary_one(self):
        self.env["TMPDIR"] = str(self.folder / "missing")
        self.assertIn("Box", self.output(self.write("dump", hprof()), "-Q", CLASSES))
        self.assert_refused(["-", "-Q", OBJECTS], "dump: cannot create a temporary file (set TMPDIR)",
                            stdin=zip_of({"dump": hprof()}))

    def test_a_temporary_file_without_room_is_an_error(self):
        done = subprocess.run(["sh", "-c", 'trap "" XFSZ; ulimit -f 0; exec "$0" - -Q "SELECT 1"', HEAPSQL],
                              input=hprof(), capture_output=True)
        self.assertEqual(done.returncode, 1)
        self.assertIn(b"cannot write a temporary file (set TMPDIR)", done.stderr)

    def test_jvm_references(self):
        self.write("dump", hprof())
        compressed, wide = (
            int(self.output("dump", "--jvm-references", width, "-Q", self.ARRAY_SIZE).split()[1])
            for width in ("compressed", "wide"))
        self.assertEqual(compressed, 16 + 10 * 4)
        self.assertIn(wide, (16 + 10 * 8, 24 + 10 * 8))
        self.assert_refused(["dump", "--jvm-references", "8", "-Q", OBJECTS], "compressed or wide, not '8'")

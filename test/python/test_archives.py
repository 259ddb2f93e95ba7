"""Archives load from every kind of source, and a damaged one never loads as whole."""
import io

from support import ShellTest
from support.archives import MEMBERS, broken_structures, tar_of, unread_members, wrong_checksums, zip_of
from support.in_process import heapsql
from support.samples import PPROF

TOTALS = "SELECT (SELECT sum(self_size) FROM heap_graph_object), (SELECT sum(value) FROM aggregate_sample)"


class Trickle(io.RawIOBase):
    """Like a pipe: it cannot seek, and gives a few bytes at a time."""

    def __init__(self, data, size):
        self.data, self.size = io.BytesIO(data), size

    def read(self, _=-1):
        return self.data.read(self.size)


class Archives(ShellTest):
    def test_every_source_and_every_size_of_piece(self):
        for kind, data in {"zip": zip_of(MEMBERS), **{packing: tar_of(MEMBERS, packing)
                                                      for packing in ("", "gz", "bz2", "xz")}}.items():
            path = self.folder / self.write("archive", data)
            for source in data, path, Trickle(data, 7), Trickle(data, 70001):
                with self.subTest(kind), heapsql.load(source) as trace:
                    self.assertEqual((list(trace.query(TOTALS)), trace.damage), ([(48, 1111111)], ()))

    def test_a_folder_or_several_paths_are_a_series_as_an_archive_is(self):
        day = self.folder / "day"
        day.mkdir()
        paths = [self.folder / self.write(f"day/{name}", PPROF) for name in "123"]
        for source in day, paths, map(str, paths), day.glob("*"), zip_of(dict.fromkeys("123", PPROF)):
            with heapsql.load(source) as trace:
                self.assertEqual(list(trace.query("SELECT count(*), max(upid) FROM heap_profile")), [(3, 1)])
        self.assertRaisesRegex(OSError, "missing: cannot open", heapsql.load, [*paths, day / "missing"])
        self.assertRaisesRegex(heapsql.MisuseError, "no paths", heapsql.load, day.glob("*.none"))

    def test_a_mapping_in_text_form_applies(self):
        with heapsql.load(MEMBERS["trace"]) as trace:
            (name,), = trace.query("SELECT name FROM heap_graph_class LIMIT 1")
        with heapsql.load(zip_of({"mapping.txt": f"app.Cache -> {name}:\n", **MEMBERS})) as trace:
            self.assertEqual(list(trace.query("SELECT deobfuscated_name FROM heap_graph_class LIMIT 1")),
                             [("app.Cache",)])

    def test_what_is_lost_is_damage(self):
        for kind, data in {**wrong_checksums(), **broken_structures(), **unread_members()}.items():
            with self.subTest(kind), self.assertWarns(heapsql.DamageWarning), heapsql.load(data) as trace:
                self.assertRegex(str(trace.damage), "archive_member_skipped|wrong_checksum")

    def test_an_archive_without_a_trace_is_refused(self):
        self.assertRaisesRegex(heapsql.FormatError, "holds no trace", heapsql.load, zip_of({".hidden": b"x"}))

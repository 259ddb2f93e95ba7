"""A file that is cut at any byte is refused or has its loss reported, unless nothing can tell.

test/unit has the cuts of a plain Perfetto trace and pprof profile, with what each keeps.
"""
import bz2
import lzma
import re

from support import heap_dump, recordings, snapshots
from support.archives import tar_of, zip_of
from support.profilers import MASSIF_HEADER, MASSIF_SNAPSHOTS, SAMPLES
from support.samples import ANDROID_DUMP, COLLAPSED, COMPRESSORS, HEAP_TEXT, JVM_DUMP, PPROF, FaultTest


class Cuts(FaultTest):
    def unreported(self, data):
        """The beginnings of `data` that pass for a sound file."""
        return [data[:size] for size in self.drive("cut_input", self.write("cut", data))]

    def test_hprof(self):
        for dump in (JVM_DUMP, ANDROID_DUMP):
            self.assertEqual(self.unreported(dump), [dump])

    def test_a_v8_snapshot(self):
        snapshot = bytes(snapshots.sample())
        self.assertEqual(self.unreported(snapshot), [snapshot])

    def test_a_flight_recording_unless_the_cut_is_between_chunks(self):
        chunk = bytes(recordings.sample())
        self.assertEqual(self.unreported(2 * chunk), [2 * chunk, chunk])

    def test_each_format_compressed(self):
        for name, compress in {**COMPRESSORS, "bzip2": bz2.compress, "xz": lzma.compress}.items():
            for data in (heap_dump(), JVM_DUMP, PPROF, COLLAPSED, HEAP_TEXT):
                with self.subTest(name, data=data[:20]):
                    packed = compress(data)
                    self.assertEqual(self.unreported(packed), [packed])

    def test_a_compressed_archive(self):
        packed = tar_of({"a": heap_dump(), "b": COLLAPSED}, "gz")
        self.assertEqual(self.unreported(packed), [packed])

    def test_a_second_compressed_member(self):
        for compress in COMPRESSORS.values():
            member = compress(heap_dump())
            self.assertEqual(self.unreported(2 * member), [2 * member, member])

    def test_collapsed_stacks_unless_the_cut_leaves_a_count(self):
        self.assertEqual(self.unreported(COLLAPSED)[::-1],
                         [COLLAPSED[:size] for size in range(len(COLLAPSED) + 1)
                          if re.search(rb" \d+$", COLLAPSED[:size])])

    def test_a_text_heap_profile_unless_its_totals_are_met(self):
        unreported = self.unreported(HEAP_TEXT)
        self.assertEqual(unreported[0], HEAP_TEXT)
        self.assertIn(b"[2: 300] @", unreported[-1])

    def test_the_files_of_other_profilers(self):
        for name in SAMPLES.keys() - {"massif"}:
            with self.subTest(name):
                # The first line of heaptrack's is a collapsed stack too.
                self.assertEqual([cut for cut in self.unreported(SAMPLES[name]) if cut not in b"v 10400 3\n"],
                                 [SAMPLES[name]])

    def test_massif_unless_the_cut_falls_between_snapshots(self):
        self.assertEqual(self.unreported(SAMPLES["massif"])[::-1],
                         [MASSIF_HEADER + b"".join(MASSIF_SNAPSHOTS[:count + 1])
                          for count in range(len(MASSIF_SNAPSHOTS))])

    def test_archives_unless_the_member_is_whole(self):
        trace = heap_dump()
        for name, data in [("zip", zip_of({"a": trace})), ("tgz", tar_of({"a": trace}, "gz")),
                           ("tar", tar_of({"a": trace})[:512 + len(trace)])]:
            with self.subTest(name):
                cuts = [self.write(f"{name}{size}", data[:size]) for size in range(len(data) + 1)]
                done = self.heapsql("batch", "--format=ndjson", "-Q",
                                    "SELECT sum(self_size) AS n FROM heap_graph_object", *cuts)
                self.assertNotRegex(done.stderr, rb"signal|Sanitizer|runtime error")
                reported = re.findall(r"^heapsql: (\w+):", done.stderr.decode(), re.M)
                whole = re.findall(r'"(\w+)", ?"n": ?48\b', done.stdout.decode())
                self.assertIn(cuts[-1], whole)
                self.assertEqual(set(cuts) - {*reported, *whole}, set())

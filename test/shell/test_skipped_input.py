"""Whatever is skipped or wrong says so, and the trace does not count as whole."""
import gzip
import lzma

from support import ShellTest, clocks, field, heap_dump, packet
from support.archives import (MEMBERS, STACKS, broken_structures, flipped, packed, tar_of, unread_members,
                              wrong_checksums, zip_of)

TOLD = ("SELECT DISTINCT name FROM stats JOIN trace_warning ON stat_name = name "
        "WHERE value > 0 AND severity = 'data_loss'")
PROFILE = field(37, field(5, field(1, 7)))
CLEARED, NEEDS_STATE, AFTER_LOSS = field(13, 1), field(13, 2), field(42, 1)


class SkippedInput(ShellTest):
    def assert_told(self, data, stat=""):
        for source, stdin in (self.write("input", data), b""), ("-", data):
            done = self.heapsql(source, "--strict", "-Q", TOLD, stdin=stdin)
            self.assertEqual(done.returncode, 3, done.stderr)
            self.assertRegex(done.stdout.decode(), f'\n"{stat or "[a-z_]+"}"\n')
        self.assertEqual(self.heapsql("check", "input", "--max-size", "1G").returncode, 3)

    def assert_whole(self, data):
        self.assertEqual(self.heapsql(self.write("input", data), "--strict", "-Q", TOLD).returncode, 0)

    def test_a_wrong_checksum(self):
        tar = tar_of(MEMBERS) + bytes(1 << 20)
        for kind, data in {**wrong_checksums(), "zstd": flipped(packed("zstd", tar), -1),
                           "inner gzip": lzma.compress(wrong_checksums()["gzip"]),
                           "outer gzip": flipped(gzip.compress(lzma.compress(tar)), -8),
                           "no archive": flipped(gzip.compress(STACKS), -8),
                           "no archive, zstd": flipped(packed("zstd", STACKS), -1)}.items():
            with self.subTest(kind):  # libarchive does not name the cause for these two.
                self.assert_told(data, "" if kind in ("bzip2", "xz") else "wrong_checksum")

    def test_a_broken_archive(self):
        for kind, data in broken_structures().items():
            with self.subTest(kind):
                self.assert_told(data, "archive_member_skipped")

    def test_a_member_that_may_hold_heap_data(self):
        for name, data in unread_members().items():
            with self.subTest(name):
                self.assert_told(data, "archive_member_skipped")
                self.assertIn(f"skipped {name}:".encode(), self.heapsql("input", "-Q", TOLD).stderr)

    def test_sound_archives_are_whole(self):
        members = {**MEMBERS, "README": b"From Tuesday.\n", "._trace": b"\0\5\x16\7" + bytes(9000)}
        tar = tar_of(members)
        for data in (gzip.compress(tar[:999]) + gzip.compress(tar[999:]) + bytes(512), zip_of(members),
                     gzip.compress(gzip.compress(tar)), lzma.compress(gzip.compress(tar))):
            self.assert_whole(data)

    def test_heap_data_that_is_dropped(self):
        start = clocks() + heap_dump()
        for kind, packets in {
            "never cleared": packet(NEEDS_STATE, PROFILE),
            "lost before": packet(CLEARED, PROFILE) + packet(AFTER_LOSS),
            "two payloads": packet(PROFILE, field(2, b"")),
        }.items():
            with self.subTest(kind):
                self.assert_told(start + packets, "memory_packet_skipped")

    def test_a_sequence_that_starts_over_has_lost_nothing(self):
        self.assert_whole((packet(AFTER_LOSS, field(87, 1)) + heap_dump()) * 2)

    def test_other_packets_that_are_dropped_are_no_loss(self):
        self.assert_whole(heap_dump() + packet(NEEDS_STATE, field(11, b"")))

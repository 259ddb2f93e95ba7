"""A damaged archive never loads as whole."""
from support import ShellTest
from support.archives import MEMBERS, broken_structures, flipped, unread_members, wrong_checksums, zip_of
from support.in_process import heapsql


class Damage(ShellTest):
    def test_an_archive_that_does_not_unpack_is_refused(self):
        for kind, data in {**wrong_checksums(), **broken_structures()}.items():
            with self.subTest(kind), self.assertRaisesRegex(heapsql.FormatError, "cannot be unpacked"):
                heapsql.load(data)

    def test_a_zip_with_a_damaged_list_is_refused(self):
        data = zip_of(MEMBERS)
        comment_size, list_offset = data.index(b"PK\1\2") + 33, len(data) - 3
        for at in comment_size, list_offset:
            self.assertRaisesRegex(heapsql.FormatError, "cannot be unpacked", heapsql.load, flipped(data, at))

    def test_a_skipped_member_is_damage(self):
        for name, data in unread_members().items():
            with self.subTest(name), self.assertWarns(Warning), heapsql.load(data) as trace:
                self.assertIn("archive_member_skipped", str(trace.damage))

"""A damaged archive never loads as whole."""
from archives import broken_structures, unread_members, wrong_checksums
from in_process import heapsql
from support import ShellTest


class Damage(ShellTest):
    def test_an_archive_that_does_not_unpack_is_refused(self):
        for kind, data in {**wrong_checksums(), **broken_structures()}.items():
            with self.subTest(kind), self.assertRaisesRegex(heapsql.FormatError, "cannot be unpacked"):
                heapsql.load(data)

    def test_a_skipped_member_is_damage(self):
        for name, data in unread_members().items():
            with self.subTest(name), self.assertWarns(Warning), heapsql.load(data) as trace:
                self.assertIn("archive_member_skipped", str(trace.damage))

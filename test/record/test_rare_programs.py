"""Programs that the packages of the tests cannot build as they are, and so are put together here."""
import struct

from support.recorded import SOURCES, RecordTest, built


def program_of_32_bits():
    """An i386 ELF file with one segment, whose code is exit(0)."""
    base, code = 0x8048000, bytes.fromhex("b801000000 31db cd80")
    header = struct.pack("<16s2H5I3H6x", b"\x7fELF\1\1\1", 2, 3, 1, base + 84, 52, 0, 0, 52, 32, 1)
    return header + struct.pack("<8I", 1, 0, base, base, 84 + len(code), 84 + len(code), 5, 4096) + code


class RarePrograms(RecordTest):
    def test_sized_frees_are_frees(self):
        for kind in "WITH_NEW", "WITHOUT_NEW":
            allocator = built("sized_frees.c", "-DALLOCATOR", f"-D{kind}", "-shared", "-fPIC",
                              name=f"{kind}.so")
            program = built("sized_frees.c", "-Wl,--no-as-needed", allocator, name=kind)
            for flags in [[], ["--guard"]] if kind == "WITH_NEW" else [[]]:
                with self.subTest(kind=kind, flags=flags):
                    self.record_exactly(*flags, program)
                    self.assertEqual(self.held("main"), (7, 1))

    def test_blocks_of_a_built_in_malloc_go_back_to_it(self):
        done = self.try_record(built("sized_frees.c", SOURCES / "own_malloc.c", name="own_sized"))
        self.assertEqual(done.returncode, 0, done.stderr)

    def test_a_32_bit_child_is_a_gap(self):
        (self.folder / self.write("small", program_of_32_bits())).chmod(0o755)
        try:
            self.run_command("./small").check_returncode()
        except OSError:
            self.skipTest("this kernel runs no i386 programs")
        self.assertEqual(self.try_record("sh", "-c", "./small; :").returncode, 0)
        done, rows = self.query("SELECT message FROM trace_warning", "--strict")
        self.assertEqual((done.returncode, len(rows)), (3, 1))
        self.assertIn("small was not recorded: it is a 32-bit program", rows[0][0])

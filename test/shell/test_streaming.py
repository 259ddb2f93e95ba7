"""Profiles are read through a window: its edges change nothing, and no file has to fit in memory."""
import gzip
import lzma

from support import ShellTest, field
from support.archives import tar_of, zip_of

TOTALS = ("SELECT count(*), sum(value), (SELECT count(*) FROM stack_profile_frame), "
          "(SELECT group_concat(message) FROM trace_warning) FROM aggregate_sample")
SAMPLES = 30000


def collapsed(ending):
    return "".join(f"main;f{n % 7}é\U0001f600 {n + 1}{ending}" for n in range(SAMPLES))


def pprof(padding=b""):
    """Its strings come last, and `padding` comes before them."""
    return b"".join([
        field(1, field(1, 1) + field(2, 2)),
        *(field(2, field(1, 1) + field(2, n + 1)) for n in range(SAMPLES)),
        field(4, field(1, 1) + field(4, field(1, 1))), field(5, field(1, 1) + field(2, 3)), padding,
        *(field(6, text) for text in (b"", b"samples", b"count", b"f" * 200000))])


class Streaming(ShellTest):
    def totals(self, data, *flags):
        """Checks that a file and a pipe agree."""
        of_file = self.output(self.write("input", data), *flags, "-Q", TOTALS)
        self.assertEqual(self.output("-", *flags, "-Q", TOTALS, stdin=data), of_file)
        return of_file.splitlines()[1]

    def assert_whole(self, data, frames, *flags):
        self.assertRegex(self.totals(data, *flags),
                         rf'^{SAMPLES},{sum(range(SAMPLES + 1))}\.0+,{frames},"\[NULL\]"$')

    def test_any_line_ending_and_encoding(self):
        for ending in "\n", "\r\n", "\r":
            for encoding in "utf-8", "utf-16":
                with self.subTest(ending=ending, encoding=encoding):
                    self.assert_whole(collapsed(ending).encode(encoding), 8)

    def test_lines_keep_their_numbers_and_offsets(self):
        for shift in range(2):  # Every other byte is between a carriage return and its line feed.
            start = b"a;b 1" + b" " * shift + b"\r\n" * 100000
            self.assertEqual(self.heapsql(self.write("input", start + b"a;b x\r\n"), "-Q",
                                          "SELECT byte_offset, substr(message, 1, 11) FROM trace_warning")
                             .stdout.decode().splitlines()[1], f'{len(start)},"line 100001"')

    def test_a_line_or_record_longer_than_the_window(self):
        self.assert_whole(collapsed("\n").replace("main;f3", "main;" + "g" * 200000, 1).encode(), 9)
        self.assert_whole(pprof(), 1)

    def test_a_sample_of_a_text_heap_profile_outlasts_the_look_ahead(self):
        text = f"heap profile: {SAMPLES}: {8 * SAMPLES} [0: 0] @ heapprofile\n"
        text += "".join(f"1: 8 [0: 0] @ {0x1001 + n:#x}\n" for n in range(SAMPLES))
        self.assertEqual(self.output(self.write("input", text.encode()), "-Q",
                                     "SELECT count(*), min(rel_pc), max(rel_pc) FROM stack_profile_frame")
                         .splitlines()[1], f"{SAMPLES},{0x1000},{0x1000 + SAMPLES - 1}")

    def test_a_file_larger_than_the_memory_limit(self):
        commented = (collapsed("\n") + ("#" * 999 + "\n") * 40000).encode()
        for data, frames in (commented, 8), (pprof(field(99, bytes(1000)) * 40000), 1):
            for packed in data, gzip.compress(data, 1), tar_of({"profile": data}):
                self.assert_whole(packed, frames, "--memory-limit=16M")

    def test_xz_on_a_file_or_a_member(self):
        packed = lzma.compress(pprof(), preset=0)
        self.assert_whole(packed, 1)
        self.assert_whole(zip_of({"profile.xz": packed}), 1)
        self.assertIn(b"cut off", self.heapsql(self.write("cut", packed[:-9]), "-Q", TOTALS).stderr)

    def test_libarchive_is_needed_only_for_an_archive(self):
        self.write("libarchive.so.13", b"")
        self.env["LD_LIBRARY_PATH"] = str(self.folder)
        self.assert_whole(gzip.compress(pprof()), 1)
        self.assert_refused([self.write("a.tar", tar_of({"p": pprof()})), "-Q", TOTALS], "needs libarchive")

    def test_a_name_that_is_not_ascii(self):
        for pack in tar_of, zip_of:
            self.assertIn("skipped naïve.txt:", self.heapsql(self.write("input", pack(
                {"naïve.txt": b"Some notes.", "stacks": b"a;b 1\n"})), "-Q", TOTALS).stderr.decode())

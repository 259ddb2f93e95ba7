"""The demo's answers, and the documents that must agree with the program."""
import re
import subprocess
import unittest

from support import HEAPSQL, PATIENCE, PROJECT, protoc, scratch_folder


def output(*command, **options):
    done = subprocess.run(command, capture_output=True, timeout=PATIENCE, **options)
    if done.returncode or done.stderr:
        raise AssertionError(f"{command} gave exit code {done.returncode} and {done.stderr!r}")
    return done.stdout


class Demo(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.build = scratch_folder(cls.addClassCleanup, prefix="a build ")
        (cls.build / "heapsql").symlink_to(HEAPSQL)
        cls.shown = output(PROJECT / "scripts/demo", cls.build, cwd=cls.build).decode()

    def answer(self, question):
        rows = re.search(rf"^== {question}.*?^-[- ]*\n(.*?)\n(\n|\(\d+ rows)", self.shown, re.M | re.S)[1]
        return [re.split(r"  +", row.strip()) for row in rows.splitlines()]

    def test_bitmaps_use_the_most_memory(self):
        self.assertEqual(self.answer("Which classes"), [
            ["android.graphics.Bitmap", "2", "112", str(2 * 2048 * 1536 * 4)],
            ["com.example.gallery.DetailActivity", "2", "688", "0"],
            ["com.example.gallery.MainActivity", "1", "336", "0"]])

    def test_a_listener_holds_the_bitmap(self):
        self.assertEqual([held_by for _, _, held_by in self.answer("What keeps")], [
            "ROOT_STICKY_CLASS", "com.example.gallery.ImageLoader.listeners",
            "java.util.ArrayList.elementData", "(array element)",
            "com.example.gallery.DetailActivity$1.this$0", "com.example.gallery.DetailActivity.photo"])

    def test_the_thumbnail_cache_grows(self):
        self.assertEqual([" ".join(row) for row in self.answer("Which caller")], [
            "decode_jpeg 10 1024", "decode_jpeg 20 1024", "decode_jpeg 30 0",
            "thumbnail_cache_put 10 2048", "thumbnail_cache_put 20 4096", "thumbnail_cache_put 30 6144"])

    def test_it_ends_with_a_command_that_opens_the_trace(self):
        heapsql, trace = self.build / "heapsql", self.build / "demo.pftrace"
        self.assertTrue(self.shown.endswith(f"{heapsql} {trace}\n"))
        self.assertEqual(output(heapsql, trace, "--strict", "-Q", "SELECT count(*) AS n FROM heap_graph"),
                         b'"n"\n1\n')


class Documents(unittest.TestCase):
    def test_the_table_reference_is_current(self):
        written = (PROJECT / "docs/reference/tables.md").read_bytes()
        self.assertTrue(output(PROJECT / "scripts/table-reference", HEAPSQL) == written, "run `make docs`")

    def test_the_recording_configs_are_valid(self):
        guide = (PROJECT / "docs/guides/record-android.md").read_text()
        configs = re.findall(r"```textproto\n(.*?)```", guide, re.S)
        encoded = protoc("--encode=hs.TraceConfig", "config", "".join(configs).encode())
        self.assertIn(b"android.java_hprof", encoded)

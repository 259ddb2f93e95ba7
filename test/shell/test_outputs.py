"""The two rules of every output: what it may replace, and who may read it."""
import gzip
import lzma
import os
import shutil
import stat
import struct
import subprocess

from support import HEAPSQL, ShellTest, heap_dump, heap_profile

MAPPING = b"com.example.Box -> a:\n    int size -> b\n"
# Each is followed by the name of its output.
WRITERS = [["export", "sqlite", "trace", "-o"], ["trace", "-e"], ["convert", "collapsed", "trace"],
           ["bundle", "trace"], ["util", "deobfuscate", "--mapping", "map", "trace"],
           ["report", "trace", "--html"], ["diff", "trace", "trace", "--html"],
           ["check", "trace", "--max-size", "1G", "--junit"], ["trace", "-Q", "SELECT 1", "--perf-file"]]


class OutputTest(ShellTest):
    def setUp(self):
        self.addCleanup(os.umask, os.umask(0o022))
        super().setUp()
        self.write("map", MAPPING)

    def read(self, name):
        return (self.folder / name).read_bytes()

    def succeed(self, *arguments, **streams):
        done = self.heapsql(*arguments, **streams)
        self.assertEqual(done.returncode, 0, done.stderr)


class Replacing(OutputTest):
    def precious_files(self):
        self.write("profile", heap_profile())
        self.succeed("bundle", "profile", "bundle")
        self.succeed("convert", "profile", "profile", "--output-dir", ".")
        pprof = self.read("heap_dump.1.7.libc.malloc.pb")
        return {"trace": heap_profile(), "gzip": gzip.compress(b"main;f 1\n"), "bundle": self.read("bundle"),
                "xz": lzma.compress(self.read("bundle")), "pprof": pprof, "collapsed": b"main;f 1\n",
                "long collapsed": b"main;f 1\n" * 20000, "hprof": b"JAVA PROFILE 1.0.2\0\0\0\0\4" + bytes(8),
                "heap text": b"heap profile: 1: 64 [1: 64] @ heapprofile\n1: 64 [1: 64] @ 0x10\n",
                "elf": b"\x7fELF\2\1\1" + bytes(57), "breakpad": b"MODULE Linux x86_64 AB12 app\n",
                "mapping": MAPPING, "long header": b"# a comment\n" * 1000 + MAPPING,
                "utf-16": MAPPING.decode().encode("utf-16"), "query": b"\nselect 1;\n",
                "module": b"INCLUDE PERFETTO MODULE a.b;", "comment": b"-- Leaks\nSELECT 1"}

    def test_no_writer_replaces_what_heapsql_reads(self):
        for kind, content in self.precious_files().items():
            self.write("old", content)
            for writer in WRITERS:
                with self.subTest(kind=kind, writer=writer):
                    done = self.heapsql(*writer, "old")
                    self.assertEqual((done.returncode, self.read("old")), (1, content))
                    self.assertIn(b"so it is not replaced", done.stderr)
        self.assertEqual(list(self.folder.glob(".heapsql*")), [])

    def test_force_replaces_anything_but_an_input(self):
        for writer in WRITERS:
            self.succeed(*writer, self.write("old", heap_profile()), "--force")
            self.assertNotEqual(self.read("old"), heap_profile())
            self.assertIn(b"is an input", self.heapsql(*writer, "trace", "--force").stderr)
        self.write("query", b"SELECT 1")
        self.assertIn(b"is an input", self.heapsql("trace", "-q", "query", "-p", "query", "--force").stderr)
        self.assertEqual((self.read("trace"), self.read("query")), (heap_dump(), b"SELECT 1"))

    def test_a_command_can_be_run_again(self):
        for number, writer in enumerate(WRITERS):
            self.succeed(*writer, self.write(f"out{number}", b"old"))
            self.succeed(*writer, f"out{number}")

    def test_a_folder_of_profiles_can_be_written_again(self):
        stacks = b"".join(b"main;function%d 1\n" % n for n in range(20000))
        for content in stacks, b"main 2\n", stacks:
            self.succeed("convert", "profile", self.write("stacks", content), "--output-dir", "out")

    def test_o_replaces_only_its_own_kind(self):
        self.write("other", heap_dump(class_name=b"Other"))
        self.write("other_map", b"com.example.Other -> a:\n")
        for number, (first, second) in enumerate([
                ("bundle trace", "bundle other"), ("convert collapsed trace", "convert collapsed other"),
                ("util deobfuscate trace --mapping map", "util deobfuscate trace --mapping other_map")]):
            out = f"out{number}"
            self.succeed(*first.split(), out)
            old = self.read(out)
            self.assert_refused([*second.split(), out], "name this one with -o")
            self.succeed(*second.split(), "-o", out)
            self.assertNotEqual(self.read(out), old)
            self.assert_refused([*first.split(), "-o", "other"], "other: is a trace")
            self.assert_refused([*first.split(), "-o", out, "more"],
                                "more: cannot open" if "convert" in first else "one argument too many")

    def test_a_recording_replaces_only_a_trace(self):
        for name in "map", self.write("stacks", b"main 1\n"):
            self.assert_refused(["record", "-o", name, "true"], "not replaced")

    def test_a_recording_spares_an_earlier_one_of_the_same_pid(self):
        script = 'cp trace touch-$$.pftrace; exec "$0" record touch ran'
        subprocess.run(["sh", "-c", script, HEAPSQL], cwd=self.folder, capture_output=True)
        self.assertIn(heap_dump(), [path.read_bytes() for path in self.folder.glob("*.pftrace")])

    def test_the_prompt_follows_the_rule(self):
        for command in ".dump", ".report --html":
            self.write("old", heap_profile())
            self.assertIn(b"not replaced", self.heapsql("trace", stdin=f"{command} old\n".encode()).stderr)
            self.assertEqual(self.read("old"), heap_profile())
        for line in b".dump --force old\n", b".report --html old --force\n":
            self.write("old", heap_profile())
            self.succeed("trace", stdin=line)
            self.assertNotEqual(self.read("old"), heap_profile())


class Permissions(OutputTest):
    def mode(self, name):
        return stat.S_IMODE((self.folder / name).stat().st_mode)

    def mode_written(self, *arguments, **streams):
        self.succeed(*arguments, "out", **streams)
        mode = self.mode("out")
        (self.folder / "out").unlink()
        return mode

    def test_an_output_is_as_private_as_its_trace(self):
        for mode, expected in (0o644, 0o644), (0o600, 0o600), (0o400, 0o600), (0o604, 0o600):
            os.chmod(self.folder / "trace", mode)
            self.assertEqual([self.mode_written(*writer) for writer in WRITERS], [expected] * len(WRITERS))

    def test_its_group_may_read_on(self):
        os.chmod(self.folder / "trace", 0o640)
        self.assertEqual(self.mode_written("trace", "-e"), 0o640)

    def test_every_input_counts(self):
        self.write("before", heap_dump())
        self.write("query", b"SELECT 1")
        for name, line in (("map", "report trace --mapping map --html"),
                           ("before", "diff before trace --html"),
                           ("before", "check trace --baseline before --max-growth 1G --junit"),
                           ("before", "trace --attach old=before -e"), ("query", "trace -q query -p")):
            os.chmod(self.folder / name, 0o600)
            self.assertEqual(self.mode_written(*line.split()), 0o600, line)

    def test_a_pipe_is_private(self):
        self.assertEqual(self.mode_written("export", "sqlite", "-", "-o", stdin=heap_dump()), 0o600)

    def test_a_private_folder_makes_its_files_private(self):
        os.chmod(self.folder, 0o755)
        (self.folder / "vault").mkdir(0o700)
        shutil.copy(self.folder / "trace", self.folder / "vault")
        if all(folder.stat().st_mode & stat.S_IXOTH for folder in self.folder.parents):
            self.assertEqual(self.mode_written("vault/trace", "-e"), 0o600)
        self.succeed("vault/trace", "-e", "vault/out")
        self.assertEqual(self.mode("vault/out"), 0o644)

    def test_a_replaced_file_becomes_private(self):
        os.chmod(self.folder / "trace", 0o600)
        self.write("out", b"old")
        self.assertEqual(self.mode_written("trace", "-e"), 0o600)

    def test_another_group_gains_nothing(self):
        groups = {*os.getgroups(), *([65534] if os.geteuid() == 0 else [])} - {os.getegid()}
        if not groups:
            self.skipTest("this user has only one group")
        os.chown(self.folder / "trace", -1, min(groups))
        os.chmod(self.folder / "trace", 0o640)
        self.assertEqual(self.mode_written("trace", "-e"), 0o600)

    def test_an_access_list_is_not_taken_for_the_group(self):
        entries = (1, 6, -1), (2, 4, 65534), (4, 0, -1), (0x10, 4, -1), (0x20, 0, -1)  # u:nobody:r, g::-
        try:
            os.setxattr(self.folder / "trace", "system.posix_acl_access",
                        struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries))
        except OSError:
            self.skipTest("this file system has no access lists")
        self.assertEqual((self.mode("trace"), self.mode_written("trace", "-e")), (0o640, 0o600))

    def test_folders_members_and_files_made_by_sql(self):
        os.chmod(self.folder / "trace", 0o600)
        self.succeed("convert", "profile", "trace", "--output-dir", "folder")
        self.assertEqual([self.mode("folder"), self.mode("folder/java_heap_dump.1.7.pb")], [0o700, 0o600])
        self.succeed("bundle", "trace", "bundle")
        self.assertRegex(subprocess.check_output(["tar", "tvf", self.folder / "bundle"]), b"^-rw-------")
        for name, command in ("a", ["query", "trace"]), ("b", ["batch", "trace", "-Q"]):
            self.succeed(*command, f"ATTACH '{name}' AS copy; CREATE TABLE copy.t AS SELECT * FROM process")
            self.assertEqual(self.mode(name), 0o600)

    def test_the_file_is_private_while_it_is_written(self):
        os.mkfifo(self.folder / "pipe")
        with subprocess.Popen([HEAPSQL, "pipe", "-e", "out"], cwd=self.folder):
            with open(self.folder / "pipe", "wb") as pipe:
                self.assertEqual([self.mode(path) for path in self.folder.glob(".heapsql*")], [0o600])
                pipe.write(heap_dump())

    def test_a_symbol_file_is_an_input(self):
        source = b"#include <stdlib.h>\nvoid *volatile p;\nint main(void) { p = malloc(1 << 20); }"
        subprocess.run(["cc", "-g", "-xc", "-", "-o", "symbols"], input=source, cwd=self.folder, check=True)
        subprocess.run(["strip", "symbols", "-o", "app"], cwd=self.folder, check=True)
        self.succeed("record", "-o", "recorded", "./app")
        os.chmod(self.folder / "symbols", 0o700)
        export = ["recorded", "--symbols", "symbols", "-e"]
        self.assertEqual([self.mode_written("recorded", "-e"), self.mode_written(*export)], [0o644, 0o600])
        self.assertIn(b"is an input", self.heapsql(*export, "symbols", "--force").stderr)

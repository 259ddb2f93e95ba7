"""Native symbols: from binaries that are compiled here, and from Breakpad files."""
import io
import json
import os
import shutil
import subprocess
import tarfile

from support import PROJECT, ShellTest, sanitizer_runtime, scratch_folder
from support.binaries import BUILD_ID, DEVICE_PATH, SOURCE, compile_program, profile

SYMBOLS = ("SELECT s.name, source_file, line_number FROM stack_profile_frame f "
           "JOIN stack_profile_symbol s USING (symbol_set_id) ORDER BY f.rel_pc = {first} DESC, s.id")


def line_of(comment):
    return next(n for n, line in enumerate(SOURCE.read_text().splitlines(), 1) if line.endswith(comment))


WITH_LINES = [["app::Cache::reserve(int)", str(SOURCE), line_of("In reserve.")],
              ["app::Cache::grow(int)", str(SOURCE), line_of("In grow.")],
              ["start", str(SOURCE), line_of("In start.")]]
WITHOUT_LINES = [["app::Cache::grow(int)", None, None], ["__alias_of_start", None, None]]


class SymbolTest(ShellTest):
    """`trace` is a profile of the program at self.program, which is outside the scratch folder."""

    @classmethod
    def setUpClass(cls):
        cls.program = scratch_folder(cls.addClassCleanup) / "app"
        cls.addresses = compile_program(cls.program, "-g")

    def setUp(self):
        super().setUp()
        self.write("trace", profile(self.addresses))

    def place(self, name, *objcopy_flags):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        subprocess.run(["objcopy", *objcopy_flags, self.program, path], check=True, cwd=self.folder)
        return path

    def symbols(self, *arguments, first=None, warning=None):
        sql = SYMBOLS.format(first=self.addresses[0] if first is None else first)
        done = self.heapsql(*arguments, "--format", "json", "-Q", sql)
        self.assertEqual(done.returncode, 0, done.stderr)
        if warning:
            self.assertIn(warning, done.stderr.decode())
        else:
            self.assertEqual(done.stderr, b"")
        return [list(row.values()) for row in json.loads(done.stdout)]


class Binaries(SymbolTest):
    def test_a_binary_is_found_by_build_id_under_any_name(self):
        self.place("out/deep/er/renamed.so")
        self.write("out/notes.txt", b"\x7fELF and then nothing of the kind")
        os.mkfifo(self.folder / "out/pipe")
        os.symlink("..", self.folder / "out/loop")
        for place in ("out", "out/deep/er/renamed.so"):
            self.assertEqual(self.symbols("trace", "--symbols", place), WITH_LINES)

    def test_inlined_functions_are_frames_of_the_tree(self):
        self.assertEqual(self.output("convert", "collapsed", "trace", "--symbols", self.program),
                         "start;app::Cache::grow(int);app::Cache::reserve(int) 4096\n")

    def test_ways_to_compile(self):
        for n, flags in enumerate([["-gdwarf-4"], ["-g", "-gz"], ["-g", "-gsplit-dwarf"], ["-g", "-no-pie"],
                                   ["-g", "-ffunction-sections", "-Wl,--gc-sections"]]):
            with self.subTest(flags):
                addresses = compile_program(self.folder / f"{n}/app", *flags)
                self.write("trace", profile(addresses, load_bias=0x400000 if "-no-pie" in flags else 0))
                self.assertEqual(self.symbols("trace", "--symbols", str(n), first=addresses[0]), WITH_LINES)

    def test_without_dwarf_the_symbol_table_gives_names(self):
        self.place("out/app", "--strip-debug")
        self.assertEqual(self.symbols("trace", "--symbols", "out"), WITHOUT_LINES)

    def test_the_best_file_of_a_build_is_used(self):
        self.place("out/a", "--strip-all")
        self.assertEqual(self.symbols("trace", "--symbols", "out", warning="out/a has no symbols"), [])
        self.place("out/z.debug", "--only-keep-debug")
        self.assertEqual(self.symbols("trace", "--symbols", "out"), WITH_LINES)
        self.assertEqual(self.symbols("trace", "--symbols", "out/z.debug"), WITH_LINES)

    def test_a_debug_link_is_followed(self):
        self.place("out/.debug/app.dbg", "--only-keep-debug")
        self.place("out/app", "--strip-all", "--add-gnu-debuglink=out/.debug/app.dbg")
        self.assertEqual(self.symbols("trace", "--symbols", "out/app"), WITH_LINES)

    def test_each_file_that_gave_names_is_an_input(self):
        self.place("out/app", "--strip-debug")
        self.place("out/app.debug", "--only-keep-debug")
        subprocess.run(["objcopy", "--strip-all", "--keep-section=.debug*", "out/app.debug"], check=True,
                       cwd=self.folder)
        for name in "out/app", "out/app.debug":
            self.assert_refused(["convert", "collapsed", "trace", "--symbols", "out", "--force", "-o", name],
                                "is an input")

    def test_another_build_is_not_used(self):
        self.place("out/app")
        for other in ("ab01cd23ef45678a", "ab01cd23"):
            self.write("trace", profile(self.addresses, other))
            warning = f"out/app is not used: its build id is {BUILD_ID}, and the trace's {DEVICE_PATH} has"
            self.assertEqual(self.symbols("trace", "--symbols", "out", warning=f"{warning} {other}"), [])

    def test_a_file_without_a_build_id_stands_only_for_a_binary_without(self):
        self.place("out/app", "--remove-section=.note.gnu.build-id")
        self.assertEqual(self.symbols("trace", "--symbols", "out", warning="its build id is none"), [])
        self.write("trace", profile(self.addresses, ""))
        self.assertEqual(self.symbols("trace", "--symbols", "out", warning="right only if"), WITH_LINES)
        self.assertEqual(self.symbols("trace", "--symbols", self.program, warning="no symbols were"), [])
        shutil.copytree(self.folder / "out", self.folder / "old")
        self.assertEqual(self.symbols("trace", "--symbols", ".", warning="one of several files"), [])

    def test_a_text_heap_profile_is_matched_by_name(self):
        stack = " ".join(hex(0x550000 + address + 1) for address in self.addresses)
        self.write("heap", (f"heap profile: 1: 8 [1: 8] @ heapprofile\n1: 8 [1: 8] @ {stack}\n"
                            "MAPPED_LIBRARIES:\n551000-560000 r-xp 1000 08:01 7 /srv/app\n").encode())
        self.assertEqual(self.symbols("heap", "--symbols", self.program, first=self.addresses[0] - 0x1000,
                                      warning="right only if"), WITH_LINES)

    def test_a_damaged_binary_is_no_failure(self):
        whole = self.program.read_bytes()
        for size in range(100, len(whole), len(whole) // 8):
            for data in (whole[:size], whole[:size] + b"\xff" * 600 + whole[size + 600:]):
                done = self.heapsql("trace", "--symbols", self.write("app", data), "-Q", "SELECT 1")
                self.assertEqual(done.returncode, 0, done.stderr)

    def test_libdw_without_memory_is_an_error_and_no_exit(self):
        subprocess.run(["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", self.folder / "refusing.so",
                        PROJECT / "test/data/libdw_without_memory.c"], check=True)
        self.env["LD_PRELOAD"] = f"{self.folder}/refusing.so {sanitizer_runtime()}"
        given = self.env.get("ASAN_OPTIONS", "")
        self.env["ASAN_OPTIONS"] = f"{given}:verify_asan_link_order=0:print_suppressions=0"
        self.assert_refused(["trace", "--symbols", self.program, "-Q", "SELECT 1"], "out of memory")

    def test_finding_nothing_is_told(self):
        warning = f"no symbols were found for {DEVICE_PATH}, build id {BUILD_ID}"
        self.assertEqual(self.symbols("trace", "--symbols", ".", warning=warning), [])
        self.assert_refused(["trace", "--symbols", "nowhere", "-Q", "SELECT 1"], "nowhere: cannot open")

    def test_an_attached_trace_gets_symbols_too(self):
        self.assertEqual(self.output("trace", "--attach", "old=trace", "--symbols", self.program, "-Q",
                                     "SELECT count(*) AS n FROM old_stack_profile_symbol"), '"n"\n3\n')


class Environment(SymbolTest):
    def test_the_binary_path_is_a_list(self):
        self.place("out/x/renamed")
        self.env["PERFETTO_BINARY_PATH"] = "missing::out"
        self.assertEqual(self.symbols("trace"), WITH_LINES)

    def test_find_mode_tries_only_the_usual_names(self):
        self.write("trace", profile(self.addresses, path="/data/base.apk!app"))
        self.env["PERFETTO_SYMBOLIZER_MODE"] = "find"
        for n, name in enumerate(["data/base.apk!app", "data/app", "base.apk!app", "app",
                                  f".build-id/ab/{BUILD_ID[2:]}.debug", "x/app"]):
            with self.subTest(name):
                self.place(f"{n}/{name}")
                self.env["PERFETTO_BINARY_PATH"] = str(n)
                self.assertEqual(self.symbols("trace"), [] if name == "x/app" else WITH_LINES)


class Packets(SymbolTest):
    def append(self, packets):
        return self.write("joined", (self.folder / "trace").read_bytes() + packets)

    def test_symbolize_writes_what_can_be_appended(self):
        self.output("util", "symbolize", "--symbols", self.program, "trace", "symbols")
        packets = (self.folder / "symbols").read_bytes()
        self.assertEqual(self.symbols(self.append(packets)), WITH_LINES)
        self.env["PERFETTO_BINARY_PATH"] = str(self.program.parent)
        self.assertEqual(self.heapsql("util", "symbolize", stdin=profile(self.addresses)).stdout, packets)
        self.assertEqual(self.output("util", "symbolize", "joined"), "")

    def test_symbolize_needs_a_place(self):
        self.assert_refused(["util", "symbolize", "trace", "out"], "PERFETTO_BINARY_PATH")
        self.assertFalse((self.folder / "out").exists())

    def test_breakpad_files(self):
        self.write("trace", profile([0x1004, 0x1030, 0x2000, 0x900]))
        self.write(f"{BUILD_ID}.breakpad", b"MODULE Linux arm64 0 app\r\nFILE 3 /src/my cache.cc\r\n"
                   b"FUNC m 1000 40 0 grow(int, int)\r\n1000 8 11 3\r\nPUBLIC 1ff0 0 _start\r\n")
        self.env["BREAKPAD_SYMBOL_DIR"] = "."
        self.assertEqual(self.symbols(self.append(self.heapsql("util", "symbolize", "trace").stdout)), [
            ["grow(int, int)", "/src/my cache.cc", 11], ["grow(int, int)", None, None],
            ["_start", None, None]])

    def test_a_breakpad_file_that_powershell_saved(self):
        self.write("trace", profile([0x1004]))
        self.write(f"{BUILD_ID}.breakpad", "FUNC 1000 40 0 grow()\r\n".encode("utf-16"))
        self.env["BREAKPAD_SYMBOL_DIR"] = "."
        self.assertEqual(self.symbols(self.append(self.heapsql("util", "symbolize", "trace").stdout)),
                         [["grow()", None, None]])

    def test_inlined_calls_in_breakpad_files(self):
        self.write("trace", profile([0x1014, 0x1004]))
        self.write(f"{BUILD_ID}.breakpad", b"FILE 0 cache.cc\nFILE 1 vector.h\nFILE 2 new.h\n"
                   b"INLINE_ORIGIN 0 push_back()\nINLINE_ORIGIN 1 allocate()\nFUNC 1000 40 0 grow()\n"
                   b"INLINE 0 11 0 0 1030 4 1010 10\nINLINE 1 22 1 1 1010 8\n1000 10 9 0\n1010 8 33 2\n")
        self.env["BREAKPAD_SYMBOL_DIR"] = "."
        self.assertCountEqual(self.symbols(self.append(self.heapsql("util", "symbolize", "trace").stdout)), [
            ["allocate()", "new.h", 33], ["push_back()", "vector.h", 22], ["grow()", "cache.cc", 11],
            ["grow()", "cache.cc", 9]])

    def test_a_bundle_loads_without_the_binaries(self):
        self.write("map", b"app.Crate -> Box:\n")
        self.assertEqual(self.output("bundle", "--symbol-paths", f"missing,{self.program.parent}",
                                     "--proguard-map", "map", "trace", "out.tar"), "Wrote out.tar.\n")
        with tarfile.open(self.folder / "out.tar") as tar:
            self.assertEqual(tar.getnames(), ["trace.perfetto", "symbols.pb", "deobfuscation.pb"])
            self.assertEqual(tar.extractfile("trace.perfetto").read(), profile(self.addresses))
        self.assertEqual(self.symbols("out.tar", warning="matches nothing"), WITH_LINES)

    def test_bundle_looks_at_the_traces_own_paths_unless_told_not_to(self):
        self.write("trace", profile(self.addresses, path=str(self.program)))
        self.write("out", self.heapsql("bundle", "trace", "-").stdout)
        self.assertEqual(self.symbols("out"), WITH_LINES)
        done = self.heapsql("bundle", "--no-auto-symbol-paths", "trace", "-")
        self.assertIn(b"no symbols were found", done.stderr)
        self.assertEqual(tarfile.open(fileobj=io.BytesIO(done.stdout)).getnames(), ["trace.perfetto"])

    def test_what_bundle_refuses(self):
        self.heapsql("bundle", "trace", "first")
        for arguments, cause in [(["first", "out"], "already an archive"), (["-", "out"], "a regular file"),
                                 (["trace", "trace"], "is an input"), (["trace"], "a file to write"),
                                 (["--proguard-map", "missing", "trace", "out"], "missing: cannot use")]:
            self.assert_refused(["bundle", *arguments], cause)
        self.assertEqual(sorted(os.listdir(self.folder)), ["first", "trace"])

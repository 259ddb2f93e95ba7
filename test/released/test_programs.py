"""Programs that were written or built for the released library work with today's."""
import re
import shlex
import subprocess
from pathlib import Path

from inputs import HERE, STORED
from support import HEAPSQL, PATIENCE, PROJECT, sanitizer_runtime
from support.reporting import ReportTest, pick

BUILD = Path(HEAPSQL).parent
EXAMPLES = HERE / "examples"
HEADER = re.sub(r"/\*.*?\*/", "", (HERE / "include/heapsql.h").read_text(), flags=re.S)
PROTOTYPES = re.findall(r"^HEAPSQL_API .*?;", HEADER, re.M | re.S)
CALLS = [re.search(r"(\w+)\(", prototype)[1] for prototype in PROTOTYPES]
SCRIPT = "SELECT sum(size) AS bytes FROM heap_profile_allocation; SELECT kind, x'01' AS b FROM heap_error"


class ProgramTest(ReportTest):
    def command(self, *command, **variables):
        done = subprocess.run(command, cwd=self.folder, env={**self.env, **variables}, capture_output=True,
                              text=True, timeout=PATIENCE)
        self.assertEqual((done.returncode, done.stderr), (0, ""), command)
        return done.stdout

    def compile(self, *arguments):
        self.command("cc", "-g", "-Wall", "-Wextra", "-Werror", "-o", "program", *arguments)


class Library(ProgramTest):
    def setUp(self):
        super().setUp()
        self.sanitizers = ["-fsanitize=address,undefined"] if sanitizer_runtime() else []

    def pkg_config(self, *flags):
        """What pkg-config says of a library that is installed where it was built."""
        libraries = self.command("make", "-s", "-C", PROJECT, "--eval", "libraries: ; @echo $(LIBRARY_LIBS)",
                                 "libraries", MAKEFLAGS="")
        text = self.command(PROJECT / "packaging/pkg-config-file", PROJECT, BUILD, "0", libraries.strip())
        self.write("heapsql.pc", text.encode())
        return shlex.split(self.command("pkg-config", "--cflags", "--libs", *flags, "heapsql",
                                        PKG_CONFIG_PATH=str(self.folder)))

    def assert_embed_answers(self, **variables):
        self.assertEqual(self.command("./program", STORED / "server.pftrace", SCRIPT, **variables),
                         "bytes\n10097152\nkind\tb\noverrun\t\\x01\n")

    def test_embed_builds_with_the_shared_library(self):
        self.compile(*self.sanitizers, EXAMPLES / "embed.c", *self.pkg_config())
        self.assert_embed_answers()

    def test_embed_builds_with_the_static_library(self):
        flags = ["-l:libheapsql.a" if flag == "-lheapsql" else flag for flag in self.pkg_config("--static")]
        self.compile(*self.sanitizers, EXAMPLES / "embed.c", *flags)
        self.assertNotIn("libheapsql", self.command("ldd", "program"))
        self.assert_embed_answers()

    def test_a_binary_that_needs_every_released_symbol_runs(self):
        """It is linked to a stand-in with the released soname and versions, and run with today's library."""
        self.write("stand_in.c", "".join(f"void {name}(void) {{}}\n" for name in CALLS).encode())
        self.write("stand_in.map", b"HEAPSQL_0.1 { global: heapsql_*; local: *; };")
        self.command("cc", "-shared", "-fPIC", "-Wl,-soname,libheapsql.so.0,--version-script,stand_in.map",
                     "stand_in.c", "-o", "stand_in.so")
        self.write("all.c", f"#include <heapsql.h>\nvoid *all[] = {{{', '.join(CALLS)}}};".encode())
        self.compile(*self.sanitizers, "-I", HERE / "include", EXAMPLES / "embed.c", "all.c", "stand_in.so")
        self.assertEqual(self.command("nm", "--dynamic", "program").count("@HEAPSQL_0.1"), 35)
        self.assert_embed_answers(LD_LIBRARY_PATH=str(BUILD), LD_BIND_NOW="1")

    def test_calls_constants_and_options_keep_their_types_values_and_places(self):
        constants = re.findall(r"\b(HEAPSQL_\w+) = (\d+)", HEADER)
        options = re.search(r"struct heapsql_options (\{.*?\});", HEADER, re.S)[1]
        fields = re.findall(r"(\w+);", options)
        self.assertEqual((len(PROTOTYPES), len(constants), len(fields)), (35, 21, 6))
        self.write("again.c", "\n".join([
            "#include <heapsql.h>", *PROTOTYPES, f"struct released {options};",
            *(f'_Static_assert({name} == {value}, "{name}");' for name, value in constants),
            *(f"_Static_assert(offsetof(struct released, {name}) == "
              f'offsetof(struct heapsql_options, {name}), "{name}");' for name in fields)]).encode())
        self.compile("-c", "-I", PROJECT / "include", "again.c")


class Recorded(ProgramTest):
    def record(self):
        self.output("record", "-o", "recording", "--interval", "1", "./program")

    def test_arena_shows_its_heap_with_either_header(self):
        for headers in HERE / "include", PROJECT / "include":
            with self.subTest(headers):
                self.compile("-I", headers, EXAMPLES / "arena.c")
                self.record()
                heap = self.heap("top", "recording", "--strict", "--heap", "engine", "--by", "tag")
                self.assertEqual(pick(heap["rows"], "name", "size"), [
                    ("textures", 100 * 256 * 1024), ("meshes", 500 * 8000), ("particles", 1000 * 2000)])

    def test_the_server_leaks_its_sessions(self):
        self.compile(EXAMPLES / "leaks/server.c")
        self.record()
        rows = self.heap("top", "recording", "--strict", "--skip", "new_buffer")["rows"]
        self.assertEqual(pick(rows, "name", "size"),
                         [("open_session", 2000 * 4000), ("render_page", 64 * 32768)])

    def test_the_shop_leaks_its_checkouts(self):
        self.command("javac", "-d", ".", EXAMPLES / "leaks/Shop.java")
        self.command("java", "Shop")
        suspects = self.heap("report", "after.hprof", "--strict")["suspects"]
        self.assertEqual(pick(suspects, "instance_count", "held_by")[0],
                         (2100, "static Shop$Prices.listeners"))

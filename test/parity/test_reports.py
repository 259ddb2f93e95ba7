"""The program, the C library, Python and the SQLite extension give the same JSON for the same report."""
import json
import os
import subprocess
import warnings
from pathlib import Path

from support import HEAPSQL, PATIENCE, ScratchTest, dumps, field, packet, sanitizer_runtime, scratch_folder
from support.archives import tar_of, zip_of
from support.binaries import BUILD_ID, compile_program, profile as nameless_profile
from support.reporting import MIB, encode, graph, profile, quoted
from support.samples import COLLAPSED, HEAP_TEXT, PPROF

BUILD = Path(HEAPSQL).parent
# The interpreter is not built for sanitizers, and the package's module would be.
HAS_PYTHON = not sanitizer_runtime()
VERDICTS = (0, 2, 3)
MAPPING = b"""shop.Basket -> a.b:
    void fill() -> c
"""


def literal(value):
    return "'" + (value if isinstance(value, str) else json.dumps(value)).replace("'", "''") + "'"


def pprof_of(address, path):
    """4096 bytes at one address of a binary, without a name."""
    def message(number, *values):
        return field(number, b"".join(field(*pair) for pair in enumerate(values, 1)))

    strings = [b"", b"inuse_space", b"bytes", bytes(path), BUILD_ID.encode()]
    return b"".join([message(1, 1, 2), message(2, 1, 4096), message(3, 1, 1 << 30, 2 << 30, 0, 3, 4),
                     message(4, 1, 1, (1 << 30) + address), *(field(6, text) for text in strings)])


def heap_text_of(address, path):
    return (f"heap profile: 1: 4096 [1: 4096] @ heapprofile\n1: 4096 [1: 4096] @ {(1 << 30) + address:#x}\n\n"
            f"MAPPED_LIBRARIES:\n40000000-80000000 r-xp 0 08:01 77 {path}\n").encode()


class Parity(ScratchTest):
    """Each front end takes a command, its options by their flags' names, and the options for loading."""

    def setUp(self):
        super().setUp()
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.folder)

    def run_here(self, command, script="", exit_codes=(0,), **variables):
        done = subprocess.run(command, input=script, capture_output=True, text=True, cwd=self.folder,
                              env={**self.env, **variables}, timeout=PATIENCE)
        self.assertIn(done.returncode, exit_codes, done.stderr)
        return done.stdout

    def from_program(self, command, options, names):
        flags = {**options, **names}
        words = ["trace", flags.pop("target")] if "target" in flags else ["trace"]
        if command == "diff":
            words.insert(0, flags.pop("baseline"))
        return self.run_here([HEAPSQL, command, *words, "--format", "json",
                              *(f"--{name}={value}" for name, value in flags.items())], exit_codes=VERDICTS)

    def from_c(self, command, options, names):
        words = [f"{name}={value}" for name, value in {**options, **names}.items()]
        return self.run_here([BUILD / "examples/report", command, "trace", *words, "json"],
                             exit_codes=VERDICTS)

    def from_extension(self, command, options, names):
        script = f""".load '{BUILD / "heapsql.so"}'
            CREATE TABLE loads AS SELECT heapsql_load('trace', NULL, {literal(names)}),
                                         heapsql_load('before', 'before', {literal(names)});
            SELECT heapsql_report('{command}', {literal(options)});"""
        output = self.run_here(["sqlite3", "-init", "/dev/null", "-batch", "-bail"], script,
                               LD_PRELOAD=sanitizer_runtime())
        return output.removesuffix("\n")

    def from_python(self, command, options, names):
        from support.in_process import heapsql
        keywords = {name.replace("-", "_"): value for name, value in options.items()}
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", heapsql.DamageWarning)
            warnings.simplefilter("ignore", heapsql.SymbolWarning)
            trace, before = (heapsql.load(name, symbols=names.get("symbols"), mappings=names.get("mapping"))
                             for name in ("trace", "before"))
        with trace, before:
            if keywords.pop("baseline", None):
                keywords["before" if command == "diff" else "baseline"] = before
            return getattr(trace, command)(**keywords).render("json")

    def assert_parity(self, trace, before, target, pattern=None, **names):
        """`target` is a class or function that every report must name, so that none is trivially equal.
        `why` asks about `pattern`, if there is one."""
        self.write("trace", trace)
        self.write("before", before)
        self.write("mapping.txt", MAPPING)
        front_ends = [self.from_c, self.from_extension, *([self.from_python] if HAS_PYTHON else [])]
        # Unless it is named, check passes over a heap that does not measure live bytes.
        heap = json.loads(self.from_program("top", {}, names))["heaps"][0]["heap"]
        for command, options in [
                ("report", {}), ("top", {"limit": "all", "dump": -1}),
                ("why", {"target": pattern or target}), ("diff", {"baseline": "before", "limit": "all"}),
                ("check", {"max-size": 1, "max-growth": "5%", "baseline": "before", "heap": heap})]:
            with self.subTest(command):
                expected = self.from_program(command, options, names)
                self.assertIn(target, expected)
                for front_end in front_ends:
                    self.assertEqual(front_end(command, options, names), expected, front_end.__name__)


def basket_graph(count, name="shop.Basket"):
    return encode(graph({"baskets": (name, count, 50000)}))


def basket_dump(count, name="shop/Basket", android=False):
    dump = dumps.sample(android)
    basket = dump.add_class(name, {"items": dumps.OBJECT})
    for _ in range(count):
        dump.root(dump.instance(basket, dump.array(dumps.BYTE, bytes(9000))))
    return bytes(dump)


def growing_profile(size, name="grow"):
    return encode(profile({f"main;{name}": MIB, "main;idle": 64}, {f"main;{name}": size, "main;idle": 64}))


class Formats(Parity):
    def assert_plain_and_packed(self, trace, before, target):
        with self.subTest("plain"):
            self.assert_parity(trace, before, target)
        with self.subTest("archives"):
            self.assert_parity(zip_of({"dumps/heap": trace}), tar_of({"heap": before}, "gz"), target)

    def test_threads_search_and_calls(self):
        self.write("before", basket_dump(1))
        for trace, command, options in [(basket_dump(2), "threads", {"thread": "ma*"}),
                                        (basket_dump(2), "search", {"target": "ai"}),
                                        (growing_profile(MIB), "top", {"calls": "grow", "sort": "count"})]:
            self.write("trace", trace)
            expected = self.from_program(command, options, {})
            self.assertIn("main", expected)
            for front_end in self.from_c, self.from_extension, *([self.from_python] if HAS_PYTHON else []):
                self.assertEqual(front_end(command, options, {}), expected, front_end.__name__)

    def test_holders_and_dominators(self):
        self.write("before", basket_dump(1))
        self.write("trace", basket_dump(2))
        for command, options in [("why", {"target": "Basket", "without": "Basket"}),
                                 ("dominators", {"depth": 2}), ("top", {"by": "object"})]:
            expected = self.from_program(command, options, {})
            self.assertIn("Basket", expected)
            for front_end in self.from_c, self.from_extension, *([self.from_python] if HAS_PYTHON else []):
                self.assertEqual(front_end(command, options, {}), expected, front_end.__name__)

    def test_perfetto_graph(self):
        self.assert_plain_and_packed(basket_graph(9), basket_graph(2), "shop.Basket")

    def test_show(self):
        self.write("trace", basket_dump(1))
        self.write("before", basket_dump(1))
        options = {"target": "java.lang.Thread", "offset": 1, "limit": 5}
        expected = self.from_program("show", options, {})
        self.assertIn('"count"', expected)
        for front_end in self.from_c, self.from_extension, *([self.from_python] if HAS_PYTHON else []):
            self.assertEqual(front_end("show", options, {}), expected, front_end.__name__)

    def test_perfetto_profile(self):
        self.assert_plain_and_packed(growing_profile(9 * MIB), growing_profile(2 * MIB), "grow")

    def test_hprof(self):
        self.assert_plain_and_packed(basket_dump(9), basket_dump(2), "shop.Basket")

    def test_android_hprof(self):
        self.assert_plain_and_packed(*(basket_dump(count, "shop.Basket", android=True) for count in (9, 2)),
                                     "shop.Basket")

    def test_pprof(self):
        self.assert_plain_and_packed(PPROF, PPROF.replace(b"grow", b"idle"), "grow")

    def test_text_heap_profile(self):
        self.assert_plain_and_packed(HEAP_TEXT, HEAP_TEXT.replace(b"300", b"200"), "app")

    def test_collapsed_stacks(self):
        self.assert_plain_and_packed(COLLAPSED, COLLAPSED.replace(b"300", b"100"), "grow")

    def test_a_damaged_trace(self):
        self.assert_parity(growing_profile(9 * MIB) + packet(bytes(40))[:-9], growing_profile(MIB), "grow")
        self.assertEqual(json.loads(self.from_program("check", {"max-size": "1GB"}, {}))["exit_code"], 3)

    def test_names_that_are_not_plain_text(self):
        name = b"grow'\"\\<\x1b\xff" + "é😀".encode()
        self.assert_parity(*(encode(profile({"main;NAME": size}).replace(quoted("NAME"), quoted(name)))
                             for size in (9 * MIB, MIB)), "grow", pattern="grow*")


class Mappings(Parity):
    def test_perfetto_graph(self):
        self.assert_parity(basket_graph(9, "a.b"), basket_graph(2, "a.b"), "shop.Basket",
                           mapping="mapping.txt")

    def test_perfetto_profile(self):
        self.assert_parity(growing_profile(9 * MIB, "a.b.c"), growing_profile(2 * MIB, "a.b.c"),
                           "shop.Basket.fill", mapping="mapping.txt")

    def test_hprof_in_an_archive(self):
        self.assert_parity(zip_of({"heap": basket_dump(9, "a/b")}), basket_dump(2, "a/b"), "shop.Basket",
                           mapping="mapping.txt")

    def test_a_mapping_in_the_archive(self):
        self.assert_parity(*(tar_of({"heap": basket_dump(count, "a/b"), "mapping.txt": MAPPING}, "xz")
                             for count in (9, 2)), "shop.Basket")

    def test_pprof(self):
        # The name has the length of the one that it replaces.
        self.write("short.txt", b"shop.Basket -> a:\n    void fill() -> cc\n")
        self.assert_parity(PPROF.replace(b"grow", b"a.cc"), PPROF, "shop.Basket.fill", mapping="short.txt")

    def test_collapsed_stacks(self):
        self.assert_parity(b"main;a.b.c 900\n", b"main;a.b.c 200\n", "shop.Basket.fill",
                           mapping="mapping.txt")


class Symbols(Parity):
    @classmethod
    def setUpClass(cls):
        cls.binaries = scratch_folder(cls.addClassCleanup)
        cls.addresses = compile_program(cls.binaries / "app", "-g")

    def assert_named(self, trace_of, *arguments):
        inner, outer = (trace_of(address, *arguments) for address in self.addresses)
        self.assert_parity(inner, outer, "app::Cache::reserve", symbols=str(self.binaries))

    def test_perfetto_profile(self):
        self.assert_named(lambda address: nameless_profile([address]))

    def test_perfetto_profile_in_an_archive(self):
        self.assert_named(lambda address: zip_of({"heap": nameless_profile([address])}))

    def test_pprof(self):
        self.assert_named(pprof_of, Path("/opt/shop/app"))

    def test_text_heap_profile(self):
        self.assert_named(heap_text_of, Path("/opt/shop/app"))

    def test_a_bundle_needs_no_binaries(self):
        def bundle_of(address):
            self.write("nameless", nameless_profile([address]))
            self.output("bundle", "nameless", f"{address}.tar", "--symbols", self.binaries)
            return (self.folder / f"{address}.tar").read_bytes()

        self.assert_parity(*map(bundle_of, self.addresses), "app::Cache::reserve")


class Example(Parity):
    def test_it_walks_the_sections(self):
        self.write("trace", "main;load 15\nmain;growé 300\n".encode())
        output = self.run_here([BUILD / "examples/report", "top", "trace", "by=stack", "limit=1"])
        self.assertIn("rows\n  size: 300\n", output)
        self.assertIn("  stack:\n    grow\\xc3\\xa9\n    main\n", output)
        self.assertIn("rows: 1 more\n", output)

"""What users stored with the released build opens whole, and means what it meant."""
import gzip
import sqlite3
from contextlib import closing

from inputs import STORED, write_inputs
from support import ndjson_rows
from support.reporting import ReportTest, pick

SESSIONS, PAGES = 2000 * 4000, 64 * 32768
LEAK, CACHE = "51c6054742896e48", "2e0f1dbc86b26d34"


class StoredTest(ReportTest):
    def setUp(self):
        super().setUp()
        write_inputs(self.folder)

    def rows(self, trace, sql):
        return ndjson_rows(self.output(trace, "--strict", "--format", "ndjson", "-Q", sql))

    def verdicts(self, trace, exit_code):
        return pick(self.json("check", trace, "--max-size", "10MB", exit_code=exit_code)["checks"], "check",
                    "status")

    def assert_server_heap(self, trace):
        suspects = self.heap("report", trace, "--strict", "--heap", "libc.malloc")["suspects"]
        self.assertEqual(pick(suspects, "size", "count", "fingerprint"),
                         [(SESSIONS, 2000, LEAK), (PAGES, 64, CACHE)])
        self.assertEqual(suspects[0]["stack"].split(" <- ")[:4],
                         ["new_buffer (server.c:16)", "open_session (server.c:24)",
                          "handle_request (server.c:37)", "main (server.c:48)"])


class Recording(StoredTest):
    def test_it_is_whole_and_only_its_heap_error_fails(self):
        verdicts = self.verdicts("server.pftrace", 2)
        self.assertEqual(set(verdicts), {("trace", "pass"), ("heap-errors", "fail"), ("max-size", "pass")})

    def test_its_stacks_have_their_names_and_sizes(self):
        self.assert_server_heap("server.pftrace")

    def test_it_has_its_timed_dumps(self):
        heap = self.heap("report", "server.pftrace")
        self.assertEqual(pick([heap], "process_name", "total_size", "total_count"),
                         [("./server", 10000 * 4000 + 8000 * 32768 + 10, 18001)])
        self.assertEqual(pick(heap["timeline"], "size"), [
            2360384, 3748384, 4192384, 5108384, 5961152, 6901152, 7301152, 8101152, 9076384, 9701152,
            10097152])

    def test_it_has_its_heap_error(self):
        error, = self.json("report", "server.pftrace")["errors"]
        self.assertEqual(pick([error], "kind", "block_size", "offset"), [("overrun", 10, 12)])
        self.assertEqual([error[key].split(" <- ")[0] for key in ("allocation_stack", "free_stack")],
                         ["make_banner (overrun.c:4)", "make_banner (overrun.c:6)"])

    def test_its_quarantine_is_no_custom_allocator(self):
        self.assertNotIn("custom_allocator", self.notes("server.pftrace"))

    def test_it_serves_as_a_baseline(self):
        self.json("check", "bundle.tar", "--heap", "libc.malloc", "--baseline", "server.pftrace",
                  "--max-growth", "0")


class Bundle(StoredTest):
    def test_it_is_whole(self):
        self.assertEqual(set(self.verdicts("bundle.tar", 0)), {("trace", "pass"), ("max-size", "pass")})

    def test_its_symbols_name_the_stripped_program(self):
        self.assert_server_heap("bundle.tar")

    def test_its_mapping_names_classes_and_fields(self):
        rows = self.rows("bundle.tar", """
            SELECT name, deobfuscated_name, sum(self_size)
            FROM heap_graph_object JOIN heap_graph_class c ON c.id = type_id GROUP BY 1 ORDER BY 1;
            SELECT field_name, deobfuscated_field_name FROM heap_graph_reference WHERE field_name != ''""")
        self.assertEqual(rows, [
            ("b", "shop.Checkout", 8000), ("b[]", "shop.Checkout[]", 24),
            ("java.lang.Class<a>", "java.lang.Class<shop.Prices>", 16), ("a.x", "shop.Prices.listeners")])


class Database(StoredTest):
    # These list what a build has, so they grow and their rows move. Their columns that must not change:
    CATALOGUES = {"heapsql_table": "name, kind", "heapsql_column": "table_name, name, type, is_argument",
                  "stats": "name, idx, severity, source, value"}

    def connect(self, name):
        return self.enterContext(closing(sqlite3.connect(self.folder / name)))

    def setUp(self):
        super().setUp()
        self.write("old.db", gzip.decompress((STORED / "server.db.gz").read_bytes()))
        self.stored = self.connect("old.db")
        self.heapsql("export", "sqlite", "-o", "new.db", "server.pftrace").check_returncode()
        self.fresh = self.connect("new.db")

    def test_sqlite_opens_it_as_it_does_a_fresh_one(self):
        for database in self.stored, self.fresh:
            self.assertEqual([database.execute(f"PRAGMA {name}").fetchone()[0]
                              for name in ("integrity_check", "application_id", "user_version")],
                             ["ok", 0x6873716c, 1])
            self.assertEqual(
                database.execute("SELECT sum(size), sum(count) FROM heap_profile_allocation").fetchall(),
                [(SESSIONS + PAGES, 2064)])

    def test_a_script_can_attach_it(self):
        self.assertEqual(self.rows("server.pftrace", """
            ATTACH 'old.db' AS old; SELECT kind, size FROM old.heap_error"""), [("overrun", 10)])

    def test_a_fresh_export_has_all_its_tables_columns_and_values(self):
        tables = self.stored.execute("SELECT name FROM sqlite_schema WHERE type = 'table'").fetchall()
        self.assertEqual(len(tables), 48)
        for table, in tables:
            with self.subTest(table):
                old, new = (database.execute("SELECT name, type, pk FROM pragma_table_info(?)",
                                             [table]).fetchall() for database in (self.stored, self.fresh))
                self.assertEqual(set(old) - set(new), set())
                columns = self.CATALOGUES.get(table) or ", ".join(f"[{name}]" for name, _, _ in old)
                old, new = (database.execute(f"SELECT {columns} FROM {table}").fetchall()
                            for database in (self.stored, self.fresh))
                if table in self.CATALOGUES:
                    self.assertEqual(set(old) - set(new), set())
                else:
                    self.assertEqual(old, new)


class Suppressions(StoredTest):
    def suppressed(self, trace, heap, exit_code=0, file="suppressions.txt"):
        lines = self.json("check", trace, "--heap", heap, "--max-size", "1M", "--suppressions", file,
                          exit_code=exit_code)["heaps"][0]["suppressions"]
        return {line["name"]: line["size"] for line in lines if line["size"]}

    def test_stacks(self):
        self.assertEqual(self.suppressed("server.pftrace", "libc.malloc", 2), {LEAK: SESSIONS, CACHE: PAGES})
        self.assertEqual(self.suppressed("bundle.tar", "libc.malloc"), {LEAK: SESSIONS, CACHE: PAGES})

    def test_a_path_with_deobfuscated_names(self):
        self.assertEqual(self.suppressed("bundle.tar", "java"), {"5c659e52bbb4f23f": 8000})

    def test_paths_through_arrays_lists_lambdas_soft_references_and_frames(self):
        # What each line took by itself in the released build.
        sizes = {"1864146ff8140099": 13056, "57e73bb786d475b9": 2816, "3e178a17eb81bb42": 3456,
                 "41b95d2f3485175f": 4736, "a5893f1af53c33ec": 4096, "b9f802d4db8a02ff": 3424,
                 "fb7643c3278e9cea": 3264, "41dfc573c39b309c": 3264}
        # That build reached half of a list's items from its head. The same path leads to them all.
        sizes["41dfc573c39b309c"] *= 2
        lines = (STORED / "suppressions.txt").read_text().split("# after.hprof\n")[1].splitlines()
        taken = {}
        for line in lines:
            taken |= self.suppressed("after.hprof", "java", file=self.write("one", line.encode()))
        self.assertEqual(taken, sizes)

"""Each allocation fails in its turn. fail_allocations.c says what must hold."""
import lzma

from support import recordings, snapshots
from support.archives import flipped, tar_of, zip_of
from support.profilers import SAMPLES
from support.samples import ANDROID_DUMP, APP, COLLAPSED, COMPRESSORS, HEAP_TEXT, JVM_DUMP, PPROF, FaultTest

STATEMENTS = [
    """CREATE PERFETTO MACRO twice(x Expr) RETURNS Expr AS 2 * $x;
    CREATE PERFETTO TABLE t(a LONG, b STRING) AS SELECT twice!(id) AS a, name AS b FROM heap_graph_class;
    CREATE OR REPLACE PERFETTO TABLE t AS SELECT * FROM t WHERE a > 2;
    SELECT * FROM t ORDER BY b; DROP TABLE t; DROP TABLE IF EXISTS thread""",
    """CREATE PERFETTO VIEW v AS SELECT 1 AS a; CREATE PERFETTO INDEX i ON v(a); DROP PERFETTO INDEX i ON v;
    CREATE PERFETTO FUNCTION g(x LONG) RETURNS TABLE(y LONG) AS SELECT $x AS y; SELECT * FROM v, g(a)""",
    """CREATE PERFETTO FUNCTION f(x STRING) RETURNS STRING AS SELECT $x || 1; SELECT f('a')""",
    """SELECT import('graphs.dominator_tree');
    SELECT * FROM graph_dominator_tree!((SELECT 1 AS source_node_id, 2 AS dest_node_id), 1); SELECT wrong""",
]
FUNCTION_CALLS = [
    "heap_graph_object o, heap_graph_root_path(o.id)",
    "heap_graph_class_paths('android.graphics.Bitmap')",
    "heap_graph g, experimental_flamegraph('graph', g.ts, NULL, g.upid, NULL, 'gallery')",
    "heap_profile p, experimental_flamegraph('native', p.ts_end, NULL, p.upid, NULL, NULL)",
    "stack_profile_callsite c, experimental_annotated_callstack(c.id)",
]


class Allocations(FaultTest):
    def fail_each(self, data, *sql, stride):
        turns, = self.drive("fail_allocations", str(stride), self.write("input", data), *sql)
        self.assertGreater(turns, 0)

    def test_loading(self):
        for data in (APP, JVM_DUMP, ANDROID_DUMP, PPROF, HEAP_TEXT, COLLAPSED.decode().encode("utf-16"),
                     COMPRESSORS["gzip"](JVM_DUMP), COMPRESSORS["zstd"](APP), *SAMPLES.values(),
                     bytes(snapshots.sample())):
            with self.subTest(data[:20]):
                self.fail_each(data, stride=1000)

    def test_loading_archives(self):
        members = {"mapping.txt": b"app.Cache -> android.graphics.Bitmap:\n", "app": APP, "README": b"Notes.",
                   ".hidden": COLLAPSED, "stacks.xz": lzma.compress(COLLAPSED),
                   "bad.txt": b"a -> b:\n  what\n"}
        large = tar_of({"stacks": COLLAPSED, "zeros": bytes(3 << 20)})  # It fails while libarchive works.
        for data in (zip_of(members), tar_of(members, "bz2"), flipped(tar_of(members, "gz"), -8), large):
            with self.subTest(data[:4]):
                self.fail_each(data, stride=1000)

    def test_loading_a_series_of_each_kind(self):
        members = {f"{name}.{second}": data for second in (1, 2) for name, data in
                   {"pprof": PPROF, "text": HEAP_TEXT, "dump": JVM_DUMP,
                    "jfr": bytes(recordings.sample(second))}.items()}
        self.fail_each(tar_of(members), stride=1000)

    def test_connecting_to_sqlite(self):
        self.fail_each(COLLAPSED, stride=1)

    def test_tables(self):
        tables = self.output("trace", "-Q", "SELECT name FROM heapsql_table WHERE kind = 'table'").split()[1:]
        self.assertIn('"heap_graph_retained_object"', tables)
        for source in tables + FUNCTION_CALLS:
            with self.subTest(source):
                self.fail_each(APP, f"SELECT * FROM {source} ORDER BY 2", stride=23)

    def test_the_values_of_an_hprof_dump(self):
        self.fail_each(JVM_DUMP, "SELECT * FROM heap_graph_object_data; SELECT * FROM heap_graph_primitive",
                       stride=7)

    def test_objects_and_collections(self):
        self.fail_each(JVM_DUMP, """SELECT f.* FROM heap_graph_find('Thread'), heap_graph_fields(object_id) f;
            SELECT e.* FROM heap_graph_object, heap_graph_entries(iif(heap_graph_length(id), id, NULL)) e;
            SELECT * FROM heap_graph_collection; SELECT * FROM heap_graph_referrers(1)""", stride=7)

    def test_statements(self):
        for sql in STATEMENTS:
            with self.subTest(sql):
                self.fail_each(APP, sql, stride=7)

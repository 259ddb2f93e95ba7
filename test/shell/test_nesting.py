"""Chains of views, triggers and WITH tables that would overflow SQLite's stack."""
import sqlite3
from contextlib import closing

from support import ShellTest

TOO_DEEP = "nest too deeply"
FIRST = "CREATE VIEW v0 AS SELECT 7 AS x;"
TALL = "+0" * 900


def chain(template, length):
    return [template.format(n=n, below=n - 1) for n in range(1, length)]


class Nesting(ShellTest):
    def run_script(self, *statements):
        return self.heapsql("trace", "-q", self.write("script.sql", "\n".join(statements).encode()))

    def assert_error(self, done, cause=TOO_DEEP):
        self.assertEqual(done.returncode, 1)
        self.assertIn(cause, done.stderr.decode())

    def test_views(self):
        for template in ["CREATE VIEW v{n} AS SELECT x FROM v{below};",
                         'CREATE TEMP VIEW IF NOT EXISTS temp."V{n}" AS VALUES (1 IN [v{below}]);',
                         f"CREATE PERFETTO VIEW v{{n}} AS SELECT x{TALL} AS x FROM v{{below}};"]:
            with self.subTest(template[:40]):
                views = chain(template, 20 if TALL in template else 30_000)
                self.assert_error(self.run_script(FIRST, *views, f"SELECT * FROM v{len(views)}"))

    def test_views_that_are_made_in_any_order(self):
        views = chain("CREATE VIEW v{n} AS SELECT x+0+0+0+0+0+0+0+0+0+0 AS x FROM v{below};", 600)
        for ordered in views[::-1], views[:250] + views[251:] + [views[250]]:
            self.assert_error(self.run_script(FIRST, *ordered))

    def test_triggers(self):
        self.assert_error(self.run_script(*chain(
            "CREATE TABLE t{n}(x); CREATE TRIGGER g{n} AFTER INSERT ON t{n} BEGIN "
            "INSERT INTO t{below} VALUES (1+1+1+1+1+1+1+1); END;", 30_000)))

    def test_with_tables(self):
        for template, length, cause in [("v{n} AS (VALUES (1 IN v{below}))", 30_000, "at most 2000 SELECTs"),
                                        (f"v{{n}} AS (SELECT x{TALL} AS x FROM v{{below}})", 50, TOO_DEEP)]:
            tables = ", ".join(["v0 AS (SELECT 7 AS x)", *chain(template, length)])
            self.assert_error(self.run_script(f"WITH {tables} SELECT * FROM v{length - 1}"), cause)

    def test_an_attached_database(self):
        with closing(sqlite3.connect(self.folder / "deep.db")) as db:
            db.executescript("".join(["BEGIN;", *chain("CREATE VIEW v{n} AS SELECT x FROM v{below};", 3000),
                                      "COMMIT;"]))
        self.assert_error(self.run_script("ATTACH 'deep.db' AS deep;", "SELECT * FROM v2999"))
        self.assertEqual(self.run_script("ATTACH 'deep.db' AS deep; DETACH deep; SELECT 1").returncode, 0)

    def test_a_view_is_checked_however_deep_its_chain(self):
        views = [FIRST, *chain("CREATE PERFETTO VIEW v{n} AS SELECT * FROM v{below};", 500)]
        done = self.run_script(*views, """CREATE PERFETTO VIEW top(y LONG) AS
            WITH RECURSIVE own AS (SELECT x FROM v499) SELECT own.x + v498.x AS y FROM own, v498, v499;
            SELECT * FROM top""")
        self.assertEqual((done.stdout, done.stderr), (b'"y"\n14\n', b""))
        for last, cause in [("CREATE PERFETTO VIEW top AS SELECT y FROM v499", "no such column: y"),
                            ("CREATE PERFETTO VIEW top(y LONG) AS SELECT * FROM v499", "'x' is missing"),
                            ("DROP VIEW v0; CREATE PERFETTO VIEW t AS SELECT x FROM v499", "no such table")]:
            self.assert_error(self.run_script(*views, last), cause)

    def test_a_long_chain_and_many_short_ones_work(self):
        done = self.run_script(FIRST, *chain("CREATE VIEW w{n} AS SELECT x + {n} AS x FROM v0;", 3000),
                               *chain("CREATE VIEW v{n} AS SELECT x FROM v{below};", 300),
                               "SELECT v299.x + w2999.x AS sum FROM v299, w2999")
        self.assertEqual((done.stdout, done.stderr), (b'"sum"\n3013\n', b""))

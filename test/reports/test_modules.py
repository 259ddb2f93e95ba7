"""The modules behind the reports, as a user's own SQL calls them."""
import json
import re

from support.environment import PROJECT
from support.reporting import ReportTest, gallery, graph, profile

MODULES = PROJECT / "src/sql/stdlib/heapsql"


class Modules(ReportTest):
    def rows(self, module, sql, *flags):
        text = self.output("trace", *flags, "--format", "ndjson", "-Q",
                           f"INCLUDE PERFETTO MODULE {module}; {sql}")
        return [tuple(json.loads(line).values()) for line in text.splitlines()]

    def test_dumps(self):
        self.trace(profile({"f": 5}, {"f": 9}, {"f": 7}, peaks=[1]), graph({"a": ("A", 2, 10)}))
        self.assertEqual(self.rows("heapsql.dumps", "SELECT heap, dump, size, is_peak FROM heap_dump"),
                         [("java", 1, 20, 1), ("libc.malloc", 1, 5, 0), ("libc.malloc", None, 9, 1),
                          ("libc.malloc", 2, 7, 0)])

    def test_stacks_leave_out_allocators_and_what_is_skipped(self):
        self.trace(profile({"main;a;grab;malloc": 5, "main;b": 3}))
        for skip, keep, stacks in (("NULL", 0, ["grab <- a <- main", "b <- main"]),
                                   ("'[\"gr*\"]'", 0, ["a <- main", "b <- main"]),
                                   ("NULL", 1, ["malloc <- grab <- a <- main", "b <- main"])):
            rows = self.rows("heapsql.sites", f"""SELECT heap_stack(callsite_id, {skip}, {keep})
                FROM heap_sites(1, 'unreleased', {skip}, {keep}) WHERE size ORDER BY size DESC""")
            self.assertEqual([stack for stack, in rows], stacks)

    def test_each_step_of_a_path_has_its_object(self):
        self.trace(graph({"a": ("A", 1, 10)}))
        sql = """SELECT text, class_name FROM heap_path_steps(2)
            LEFT JOIN heap_graph_retained_object USING (id)"""
        self.assertEqual(self.rows("heapsql.paths", sql),
                         [("root: a class that is never unloaded", None),
                          ("static app.Main.a", "java.lang.Class<app.Main>"),
                          ("java.lang.Object[]", "java.lang.Object[]"), ("A", "A")])

    def test_changes_within_a_trace_and_against_another(self):
        self.trace(profile({"kept": 1, "gone": 4}, {"kept": 10, "new": 2}))
        self.trace(profile({"kept": 7}), name="other")
        sql = "SELECT name, growth, is_new FROM heap_changes(1, 2, NULL, 0) ORDER BY name"
        self.assertEqual(self.rows("heapsql.changes", sql), [("gone", -4, 0), ("kept", 9, 0), ("new", 2, 1)])
        self.assertEqual(self.rows("heapsql.changes", sql, "--attach", "before=other"),
                         [("kept", 3, 0), ("new", 2, 1)])

    def test_an_attached_trace_has_the_modules_under_its_name(self):
        self.trace(profile({"f": 1}))
        self.trace(graph({"a": ("A", 3, 10)}), name="other")
        sql = "SELECT size, held_by FROM old_heap_graph_suspects(1)"
        self.assertEqual(self.rows("old.heapsql.suspects", sql, "--attach", "old=other"),
                         [(30, "static app.Main.a")])
        self.assertIn("not found", self.refusal("trace", "-Q", "INCLUDE PERFETTO MODULE old.heapsql.dumps"))

    def test_each_can_be_included_alone_and_for_another_trace(self):
        self.write("trace", gallery())
        for path in sorted(MODULES.glob("*.sql")):
            with self.subTest(path.stem):
                includes = f"heapsql.{path.stem}"
                if "MODULE before." not in path.read_text():
                    includes += f"; INCLUDE PERFETTO MODULE b.heapsql.{path.stem}"
                self.assertEqual(self.rows(includes, "SELECT 1", "--attach", "b=trace"), [(1,)])

    def test_each_passes_the_checks_that_a_user_s_module_gets(self):
        self.write("trace", gallery())
        for path in sorted(MODULES.glob("*.sql")):
            with self.subTest(path.stem):
                self.write("module.sql", path.read_text().replace(" MEMOIZED", "").encode())
                self.assertEqual(self.output("trace", "--attach", "before=trace", "-q", "module.sql"), "")

    def test_a_dump_of_another_kind_gives_no_rows(self):
        kinds = {"heap_graph_suspects(d.id)": "graph", "heap_graph_notes(d.id)": "graph",
                 "heap_graph_named_classes(d.id, 'A')": "graph", "heap_classes(d.id, 'total')": "graph",
                 "heap_graph_findings(NULL, d.id)": "graph", "heap_class_changes(NULL, d.id)": "graph",
                 "heap_profile_notes(d.id)": "profile", "heap_profile_missing_symbols(d.id)": "profile",
                 "heap_profile_suspects(d.id, 5, NULL, 0)": "profile",
                 "heap_stacks_through(d.id, '*', 'total', NULL, 0)": "profile"}
        # The two dumps have the same process, time and name.
        self.trace(profile({"unknown": 5}, heap="java"), graph({"a": ("A", 2, 10)}))
        self.assertEqual(self.rows("heapsql.dumps", "SELECT count(*) FROM heap_dump GROUP BY upid, ts, heap"),
                         [(2,)])
        for call, kind in kinds.items():
            with self.subTest(call):
                sql = f"SELECT DISTINCT d.kind FROM heap_dump AS d CROSS JOIN {call}"
                self.assertEqual(self.rows("heapsql.*", sql), [(kind,)])

    def test_rules_and_skips_may_differ_from_call_to_call(self):
        self.trace(profile({"main;a;grab": 5, "main;b": 3}))
        sql = """SELECT heap_checked_size(1, column1, column2, 0) FROM (VALUES
            ('["grab"]', NULL), ('["grab"]', '["grab"]'), ('["b"]', NULL), ('["b"]', NULL), (NULL, NULL))"""
        self.assertEqual(self.rows("heapsql.suppressions", sql), [(3,), (8,), (5,), (5,), (8,)])

    def test_a_wildcard_for_perfetto_s_modules_leaves_them_out(self):
        sql = "CREATE TABLE heap_dump AS SELECT 1; SELECT * FROM heap_dump"
        self.assertEqual(self.rows("*", sql), [(1,)])

    def test_all_that_they_define_is_used_or_in_the_manual(self):
        paths = [*MODULES.glob("*.sql"), *PROJECT.glob("src/reports/sql/*.sql"),
                 PROJECT / "docs/reference/modules.md"]
        texts = [path.read_text() for path in paths]
        words = re.findall(r"(?:before_)?(\w+)", "\n".join(texts))
        names = re.findall(r"CREATE PERFETTO \w+ (\w+)", "\n".join(texts))
        self.assertGreater(len(names), 50)
        self.assertEqual([name for name in names if words.count(name) < 2], [])

""".report and its kin, beside what the user has made."""
from support.reporting import MIB, ReportTest, graph, profile
from support.terminal import PROMPT

COMMANDS = b".report\n.top\n.why app.Entry\n.diff\n.check --max-size 1GB\n"
OWN_OBJECTS = b"""
    CREATE TABLE report_dumps AS SELECT 1 AS mine;
    CREATE TEMP TABLE report_result AS SELECT 2 AS mine;
    CREATE VIEW report_node AS SELECT 3 AS mine;
    CREATE PERFETTO FUNCTION report_amount(x LONG) RETURNS LONG AS SELECT $x + 3;
    CREATE PERFETTO MACRO report_site() RETURNS Expr AS 5;
    CREATE TEMP VIEW heap_graph_class AS SELECT 6 AS mine;
"""
OWN_VALUES = b"""SELECT (SELECT mine FROM report_dumps), (SELECT mine FROM report_result),
    (SELECT mine FROM report_node), report_amount(1), report_site!(), (SELECT mine FROM heap_graph_class);
"""
LISTING = b"SELECT name FROM sqlite_master UNION ALL SELECT name FROM sqlite_temp_master ORDER BY 1;\n"


class PromptTest(ReportTest):
    def setUp(self):
        super().setUp()
        self.trace(graph({"cache": ("app.Entry", 10, 4096)}),
                   graph({"cache": ("app.Entry", 30, 4096)}, second=2), profile({"main;load": MIB}))

    def run_script(self, script):
        return self.output("trace", stdin=script)

    def test_reports_and_the_users_objects_do_not_meet(self):
        self.assertEqual(self.run_script(OWN_OBJECTS + COMMANDS + OWN_VALUES + LISTING),
                         self.run_script(COMMANDS) + self.run_script(OWN_OBJECTS + OWN_VALUES + LISTING))

    def test_a_table_of_the_users_is_not_taken_for_an_attached_trace(self):
        self.trace(graph({"cache": ("app.Entry", 5, 4096)}), name="old")
        self.assertEqual(self.run_script(b"CREATE TABLE old_heap_graph_object(x);\n.diff old\n"),
                         self.output("diff", "old", "trace"))

    def test_a_failing_check_in_a_script_is_its_exit_code(self):
        for flags, code in (b"--max-size 1GB", 0), (b"--max-size 1k", 2), (b"--max-size lots", 1), (b"x", 1):
            done = self.heapsql("trace", stdin=b".check %s\n.check\nSELECT 'went on';\n" % flags)
            self.assertEqual(done.returncode, code)
            self.assertIn(b"went on", done.stdout)
        self.assertEqual(self.heapsql("trace", stdin=b".why nothing\nSELECT oops;\n").returncode, 0)

    def test_a_failing_check_on_a_terminal_is_not(self):
        terminal = self.terminal("trace")
        terminal.expect(PROMPT)
        self.assertIn("Failed", terminal.enter(".check --max-size 1k"))
        terminal.send(".quit\n")
        self.assertEqual(terminal.finish()[0], 0)

"""The extension in the stock sqlite3 shell, and in Python's binding."""
import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

from support import HEAPSQL, PATIENCE, ShellTest, counting, cut_trace, heap_dump, sanitizer_runtime
from support.archives import tar_of, zip_of
from support.binaries import BUILD_ID, DEVICE_PATH, profile as nameless_profile
from support.samples import PPROF

EXTENSION = Path(HEAPSQL).with_name("heapsql.so")
LOAD = "SELECT heapsql_load('trace');"


class ExtensionTest(ShellTest):
    def host(self, command, script, **variables):
        # A host that is built without AddressSanitizer has to load it first.
        variables = {**self.env, "LD_PRELOAD": sanitizer_runtime(), **variables}
        done = subprocess.run(command, input=script, capture_output=True, text=True, cwd=self.folder,
                              env=variables, timeout=PATIENCE)
        self.assertEqual(done.returncode, int(bool(done.stderr)), done.stderr)
        self.assertNotIn("Sanitizer", done.stderr)
        return done.stdout.splitlines(), done.stderr

    def shell(self, *statements, database=":memory:"):
        """Returns the lines of output, and the errors."""
        return self.host(["sqlite3", "-init", "/dev/null", "-batch", database],
                         "\n".join([f".load '{EXTENSION}'", *statements]))


class Shell(ExtensionTest):
    def test_the_tables_appear(self):
        self.assertEqual(self.shell(LOAD, "SELECT sum(self_size) FROM heap_graph_object;",
                                    "SELECT count(*) FROM heap_graph_root_path(0);"), (["ok", "48", "1"], ""))

    def test_a_blob_loads_and_damage_is_told(self):
        self.write("cut", cut_trace())
        self.assertEqual(self.shell("SELECT heapsql_load(readfile('cut'));"),
                         (["damaged: truncated_input: 1"], ""))

    def test_a_folder_or_several_files_are_a_series(self):
        (self.folder / "day").mkdir()
        for name in "123":
            self.write(f"day/{name}", PPROF)
        counts = "SELECT count(*), count(DISTINCT upid) FROM heap_profile;"
        self.assertEqual(self.shell("SELECT heapsql_load('day');", counts), (["ok", "3|1"], ""))
        more = "NULL, json_object('files', json_array('day/3'))"
        self.assertEqual(self.shell(f"SELECT heapsql_load('day/1', {more});", counts), (["ok", "2|1"], ""))
        self.assertIn("not with a blob", self.shell(f"SELECT heapsql_load(readfile('day/1'), {more});")[1])

    def test_an_archive_loads_from_a_path_or_a_blob(self):
        members = {"trace": heap_dump(), "mapping.txt": b"app.Crate -> Box:\n"}
        self.write("a.zip", zip_of(members))
        self.write("a.tgz", tar_of(members, "gz"))
        for trace in "'a.zip'", "readfile('a.tgz')":
            self.assertEqual(self.shell(f"SELECT heapsql_load({trace});",
                                        "SELECT deobfuscated_name FROM heap_graph_class;"),
                             (["ok", "app.Crate"], ""))

    def test_named_traces_stand_beside_the_first(self):
        self.write("other", heap_dump(class_name=b"Crate"))
        self.assertEqual(self.shell(LOAD, "SELECT heapsql_load('other', 'b');",
                                    "SELECT a.name, b.name FROM heap_graph_class a, b_heap_graph_class b;"),
                         (["ok", "ok", "Box|Crate"], ""))

    def test_the_dialect_runs_and_the_connection_still_closes(self):
        script = """
            INCLUDE PERFETTO MODULE android.memory.heap_graph.dominator_tree;
            CREATE PERFETTO FUNCTION size(o LONG) RETURNS LONG AS
            SELECT dominated_size_bytes FROM heap_graph_dominator_tree WHERE id = $o;
            CREATE PERFETTO FUNCTION above(n LONG) RETURNS TABLE(id LONG) AS
            SELECT id FROM heap_graph_object WHERE self_size > $n;
            CREATE PERFETTO TABLE big AS SELECT id, size(id) AS size FROM above(8);
            SELECT count(*) FROM big"""
        self.assertEqual(self.shell(LOAD, f"SELECT heapsql_exec('{script}');", "SELECT sum(size) FROM big;",
                                    "SELECT size(id) FROM above(16);"), (["ok", "2", "40", "24"], ""))

    def test_every_module_can_be_included_without_touching_the_file(self):
        self.assertEqual(self.shell(LOAD, "SELECT heapsql_exec('INCLUDE PERFETTO MODULE *');",
                                    "SELECT count(*) FROM main.sqlite_master;", database="notes.db"),
                         (["ok", "", "0"], ""))

    def test_rows_can_be_saved(self):
        self.shell(LOAD, "CREATE TABLE sizes AS SELECT self_size FROM heap_graph_object;",
                   database="notes.db")
        with closing(sqlite3.connect(self.folder / "notes.db")) as notes:
            self.assertEqual(notes.execute("SELECT * FROM sizes").fetchall(), [(8,), (16,), (24,)])

    def test_loading_the_extension_again_changes_nothing(self):
        self.assertEqual(self.shell(LOAD, f".load '{EXTENSION}'", "SELECT heapsql_exec('SELECT 5');"),
                         (["ok", "5"], ""))

    def test_mistakes_are_named_and_do_no_harm(self):
        for before, call, message in [
                ("", "heapsql_load('missing')", "missing: cannot open: No such file"),
                ("", "heapsql_load(x'')", "the blob: the file is empty"),
                ("", "heapsql_load(NULL)", "must be a path or a blob"),
                ("", "heapsql_exec('SELECT 1')", "call heapsql_load(trace) first"),
                (LOAD, "heapsql_load('trace')", "has a trace already"),
                (LOAD, "heapsql_load('trace', 'heap')", "first word of a built-in table"),
                (LOAD, "heapsql_exec('SELECT nonsense')", "no such column: nonsense"),
                (LOAD, "heapsql_exec('SELECT 1, 2')", "more than one value"),
                (LOAD + "CREATE TABLE t(a);", "heapsql_exec('CREATE PERFETTO VIEW t AS SELECT 1')",
                 "would hide the database's own table")]:
            with self.subTest(call):
                lines, errors = self.shell(before, f"SELECT {call};", "" if before else LOAD,
                                           "SELECT count(*) FROM heap_graph_object;")
                self.assertEqual(lines, ["ok", "3"])
                self.assertIn(message, errors)

    def test_the_schema_of_a_file_cannot_load_or_run_anything(self):
        uses = [("CREATE VIEW v AS SELECT {}", "SELECT * FROM v;"),
                ("CREATE TRIGGER g AFTER INSERT ON t BEGIN SELECT {}; END", "INSERT INTO t VALUES (1);"),
                ("CREATE TABLE u(a DEFAULT ({}))", "INSERT INTO u DEFAULT VALUES;"),
                ("CREATE TABLE u(a CHECK ({} IS NOT 0))", "INSERT INTO u VALUES (1);")]
        calls = ["heapsql_load('trace', 'b')", "heapsql_exec('CREATE PERFETTO VIEW b_process AS SELECT 1')",
                 "heapsql_load('trace', 'b', NULL)", "heapsql_report('top')",
                 "heapsql_report('top', NULL, 'text')"]
        for number, (definition, use, call) in enumerate((*use, call) for use in uses for call in calls):
            with self.subTest(definition, call=call):
                with closing(sqlite3.connect(self.folder / f"{number}.db")) as untrusted:
                    untrusted.create_function(call.partition("(")[0], -1, print, deterministic=True)
                    untrusted.executescript("CREATE TABLE t(a);" + definition.format(call))
                lines, errors = self.shell(LOAD, use, "SELECT count(*) FROM b_process;",
                                           database=f"{number}.db")
                self.assertIn("unsafe use of heapsql_", errors)
                self.assertLessEqual(set(lines), {"ok"})


def report(command, options=None, *form):
    texts = [command, json.dumps(options or {}), *form]
    return "heapsql_report('" + "', '".join(text.replace("'", "''") for text in texts) + "')"


class Reports(ExtensionTest):
    def answers(self, *calls, before=LOAD):
        lines, errors = self.shell(before, ".print ---", *(f"SELECT {call};" for call in calls))
        self.assertEqual(errors, "")
        return lines[lines.index("---") + 1:]

    def test_the_reports_modules_are_there(self):
        self.assertEqual(self.answers("heapsql_exec('INCLUDE PERFETTO MODULE heapsql.suspects')",
                                      "size FROM heap_dump"), ["", "48"])

    def test_forms(self):
        self.assertEqual(self.answers("heapsql_report('top') ->> '$.heaps[0].rows[0].size'"), ["48"])
        self.assertEqual(self.answers(report("why", {"target": "Box"}, "text")),
                         [*self.output("why", "trace", "Box").splitlines(), ""])
        self.assertEqual(self.answers(report("report", {}, "html")),
                         [*self.output("report", "trace", "--html", "-").splitlines(), ""])

    def test_options_may_be_numbers_switches_lists_and_null(self):
        self.write("trace", b"main;load;grow 30\nmain;work;idle 5\n")
        options = {"skip": ["grow", "load"], "limit": 1, "keep-allocators": True, "heap": None}
        self.assertEqual(self.answers(f"value ->> 'name' FROM json_each({report('top', options)}, "
                                      "'$.heaps[0].rows')"), ["main"])

    def test_assertions_see_the_traces_and_nothing_of_the_host(self):
        start = LOAD + "SELECT heapsql_load('trace', 'b'); CREATE TABLE heap_graph_object(id);"
        checks = [{"assert": {"a": "SELECT 1 FROM heap_graph_object"}},
                  {"assert": {"a": "SELECT 1 FROM b_heap_graph_object WHERE self_size > 24"}},
                  {"max-size": 1}, {"max-size": 1, "suppressions": {"known": "Box"}},
                  {"baseline": "B", "max-growth": 0}]
        self.assertEqual(self.answers(*(report("check", each) + " ->> 'exit_code'" for each in checks),
                                      before=start), ["2", "0", "2", "0", "0"])

    def test_a_table_of_the_host_cannot_supply_options(self):
        start = LOAD + "CREATE TABLE json_each(key, atom, value, type);"
        self.assertEqual(self.answers(report("check", {"max-size": 1}) + " ->> 'exit_code'", before=start),
                         ["2"])

    def test_mappings_and_warnings_about_names(self):
        self.write("map", b"shop.Crate -> Box:\n")
        self.write("nameless", nameless_profile([16]))
        self.assertEqual(
            self.answers("""heapsql_load('trace', NULL, '{"mapping": "map"}')""",
                         "deobfuscated_name FROM heap_graph_class",
                         """heapsql_load('nameless', 'b', '{"mapping": {"com.other": "map"}}')""",
                         """heapsql_load('nameless', 'c', '{"symbols": ["."]}')""", before=""),
            ["ok", "shop.Crate",
             "ok", "warning: the deobfuscation mapping for com.other matches nothing in the trace",
             "ok", f"warning: no symbols were found for {DEVICE_PATH}, build id {BUILD_ID}"])

    def test_mistakes_are_named_and_do_no_harm(self):
        self.assertIn("call heapsql_load(trace) first", self.shell("SELECT heapsql_report('top');")[1])
        for call, message in [
                (report("best"), "the command must be"), (report("top", {}, "pdf"), "the form must be"),
                (report("top", {}, "junit"), "only check"), (report("why"), "no class, object or function"),
                (report("top", [1]), "must be a JSON object"),
                ("heapsql_report('top', '{')", "must be a JSON object"),
                (report("why", {"target": "Box\0es"}), "without NULs"),
                (report("top", {"max-size": 1}), "top has no option 'max-size'"),
                (report("top", {"skip": [["a"]]}), "must be text or numbers"),
                (report("top", {"skip": {"a": "b"}}), "takes no object"),
                (report("why", {"target": "Crate"}), "Crate"),
                (report("diff", {"baseline": "b"}), "no trace is attached as 'b'"),
                (report("check", {"suppressions": "leaks.txt"}), "an object of names and texts"),
                (report("check", {"assert": {"a": "VACUUM INTO 'copy'; SELECT 1"}}), "attached"),
                ("""heapsql_load('trace', 'b', '{"symbols": "absent"}')""", "absent: cannot open"),
                ("""heapsql_load('trace', 'b', '{"mapping": "trace"}')""", "heapsql_load: trace: "),
                ("""heapsql_load('trace', 'b', '{"colour": 1}')""", "not this 'colour'")]:
            with self.subTest(call):
                lines, errors = self.shell(LOAD, f"SELECT {call};", "SELECT count(*) FROM heap_graph_object;")
                self.assertEqual(lines, ["ok", "3"])
                self.assertIn(message, errors)
        self.assertFalse((self.folder / "copy").exists())


class Binding(ExtensionTest):
    def python(self, script):
        start = f"""if True:
            import sqlite3, threading
            def connect():
                db = sqlite3.connect(":memory:")
                db.enable_load_extension(True)
                db.load_extension({str(EXTENSION)!r})
                return db"""
        return self.host([sys.executable], start + script, ASAN_OPTIONS="detect_leaks=0")

    def test_each_connection_has_its_own_trace_and_keeps_its_own_functions(self):
        self.write("other", heap_dump(class_name=b"Crate"))
        self.assertEqual(self.python("""
            a, b = connect(), connect()
            b.create_function("regexp", 2, lambda pattern, text: "own")
            a.execute("SELECT heapsql_load(?)", ["trace"]).fetchall()
            b.execute("SELECT heapsql_load(?)", [open("other", "rb").read()]).fetchall()
            for db in a, b:
                print(*db.execute("SELECT name, name REGEXP 'B.x' FROM heap_graph_class").fetchone())
                db.close()"""), (["Box 1", "Crate own"], ""))

    def test_it_stays_loaded_so_that_its_caches_are_made_once(self):
        self.assertEqual(self.python("""
            connect().close()
            print("/heapsql.so" in open("/proc/self/maps").read())"""), (["True"], ""))

    def test_a_script_can_be_interrupted(self):
        self.assertEqual(self.python(f"""
            db = connect()
            db.execute({LOAD!r}).fetchall()
            db.create_function("stop", 0, db.interrupt)
            try:
                db.execute("SELECT heapsql_exec(?)", [{counting("count(stop())")!r}])
            except sqlite3.OperationalError as error:
                print(error)
            print(*db.execute("SELECT count(*) FROM heap_graph_object").fetchone())"""),
                         (["interrupted", "3"], ""))

    def test_a_report_can_be_interrupted(self):
        call = report("check", {"assert": {"endless": counting("count(*)")}})
        self.assertEqual(self.python(f"""
            db = connect()
            db.execute({LOAD!r}).fetchall()
            db.create_function("stop_soon", 0, lambda: threading.Timer(0.2, db.interrupt).start())
            try:
                db.execute("SELECT CASE WHEN stop_soon() IS NULL THEN " + {call!r} + " END")
            except sqlite3.OperationalError as error:
                print(error)
            print(*db.execute("SELECT heapsql_report('top') ->> '$.heaps[0].size'").fetchone())"""),
                         (["interrupted", "48"], ""))

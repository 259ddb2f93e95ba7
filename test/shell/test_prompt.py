"""The prompt: on a pseudo-terminal, and reading a script from a pipe."""
import os
import signal
import subprocess
import time

from support import (CONTINUATION, HOSTILE, HOSTILE_SHOWN, PATIENCE, PROMPT, ShellTest, counting, field,
                     heap_dump, heap_profile, packet)

COUNT = "SELECT count(*) AS n FROM heap_graph_object;"
THREE = "n\n-\n3\n(1 row)\n"
CTRL_C, CTRL_D, CTRL_U, UP = "\x03", "\x04", "\x15", "\x1b[A"


class OnTerminal(ShellTest):
    def prompt(self, *flags, **streams):
        terminal = self.terminal("trace", *flags, **streams)
        terminal.expect(PROMPT)
        return terminal

    def test_greeting_describes_the_trace_and_its_query_works(self):
        for trace, holds, answer in (
            (heap_dump(process=HOSTILE), f"{HOSTILE_SHOWN} (pid 7): 1 dump", r"Box +3 +48"),
            (heap_profile(), "pid 7, libc.malloc: 1 dump", r"4096 +grow_cache +main"),
            (packet(field(2, b"")), "no heap dump", r"pid +name"),
        ):
            with self.subTest(holds):
                greeting = self.terminal(self.write("trace", trace)).expect(PROMPT)
                self.assertIn(holds, greeting)
                suggestion = greeting.partition("Try:")[2].partition(";")[0]
                self.assertRegex(self.heapsql("trace", "--format=table", "-Q", suggestion).stdout.decode(),
                                 answer)

    def test_a_statement_runs_at_its_semicolon(self):
        terminal = self.prompt()
        self.assertEqual(terminal.enter("-- only a comment"), "")
        terminal.enter("SELECT length('a;", CONTINUATION)
        terminal.enter("') AS n", CONTINUATION)
        self.assertEqual(terminal.enter("; -- done"), THREE)

    def test_ways_to_leave_even_after_an_error(self):
        for keys in (".quit\n", ".q\n", ".exit\n", CTRL_D):
            terminal = self.prompt()
            self.assertIn("no such column: oops", terminal.enter("SELECT oops;"))
            terminal.send(keys)
            self.assertEqual(terminal.finish()[0], 0)

    def test_ctrl_c_drops_a_half_typed_statement(self):
        terminal = self.prompt()
        terminal.enter("SELECT 'open", CONTINUATION)
        terminal.send("more" + CTRL_C)
        terminal.expect(PROMPT)
        self.assertEqual(terminal.enter(COUNT), THREE)

    def test_ctrl_c_stops_a_query_and_keeps_the_trace(self):
        terminal = self.prompt()
        for endless, sign_of_life in ((counting("count(*)"), "(1 row)"), (counting("i"), "2000\n")):
            terminal.send(f"SELECT 1; {endless};\n")
            terminal.expect(sign_of_life)
            terminal.send(CTRL_C)
            self.assertIn("interrupted", terminal.expect(PROMPT))
            self.assertEqual(terminal.enter(COUNT), THREE)

    def test_history_keeps_whole_statements_between_runs(self):
        for state, path in (("", ".local/state/heapsql/history"), (self.folder / "s", "s/heapsql/history")):
            self.env["XDG_STATE_HOME"] = str(state)
            first = self.prompt()
            first.enter("SELECT 1 + -- comment", CONTINUATION)
            first.enter("2 AS n;")
            self.assertEqual((self.folder / path).stat().st_mode & 0o777, 0o600)
            second = self.prompt()
            second.send(UP + "\n")
            self.assertIn(THREE, second.expect("(1 row)\n"))

    def test_tab_completes_tables_columns_and_commands(self):
        terminal = self.prompt()
        terminal.enter("CREATE TEMP VIEW my_view AS SELECT 3 AS my_number;")
        terminal.enter("CREATE PERFETTO TABLE stored AS SELECT 3 AS kept;")
        self.write("count.sql", COUNT.encode())
        for keys, answer in (
            ("sele\t sum(self_s\t) FROM heap_graph_refere\t, heap_graph_object;", "sum(self_size)\n---"),
            ("SELECT v.my_n\t AS n FROM my_\t v;", THREE),
            ("SELECT s.kep\t AS n FROM stor\t s;", THREE),
            ("SELECT\t3\tAS n;", THREE),
            (".rea\t cou\t", THREE),
        ):
            terminal.send(keys + "\n")
            self.assertIn(answer, terminal.expect("(1 row)\n"))
            terminal.expect(PROMPT)

    def test_tab_lists_the_choices_safely(self):
        self.write("q.sql", b'CREATE TABLE "heap_graph_\x1b[2J"(a)')
        terminal = self.prompt("-i", "-q", "q.sql")
        terminal.send("SELECT * FROM heap_graph_\t")
        self.assertRegex(terminal.expect(PROMPT), r"(?s)heap_graph_\\x1b\[2J.*heap_graph_class")
        terminal.send(CTRL_U + "SELECT * FROM heap_graph_class WHERE \t")
        choices = terminal.expect("superclass_id") + terminal.expect(PROMPT)
        self.assertNotIn("self_size", choices)

    def test_results_can_be_redirected(self):
        terminal = self.prompt("--format", "csv", stdout=subprocess.PIPE)
        terminal.enter(COUNT)
        terminal.send(CTRL_D)
        self.assertEqual(terminal.finish()[0], 0)
        self.assertEqual(terminal.process.stdout.read(), b'"n"\n3\n')

    def test_a_piped_trace_leaves_the_terminal_for_the_prompt(self):
        with open(self.folder / "trace", "rb") as trace:
            terminal = self.terminal("-", stdin=trace)
        terminal.expect(PROMPT)
        self.assertEqual(terminal.enter(COUNT), THREE)

    def test_neither_a_trace_nor_sql_is_awaited_from_the_keyboard(self):
        for arguments, cause in ((["-"], "is a terminal"), (["query", "trace"], "no SQL")):
            code, output = self.terminal(*arguments).finish()
            self.assertEqual(code, 1)
            self.assertIn(cause, output)

    def test_a_long_load_shows_progress_and_ctrl_c_ends_it(self):
        terminal = self.terminal("-", stdin=subprocess.PIPE)
        give_up = time.monotonic() + PATIENCE
        while b"Reading" not in terminal.unread and time.monotonic() < give_up:
            os.write(terminal.process.stdin.fileno(), packet(field(900, bytes(1 << 16))))
            terminal.receive(0.01)
        self.assertRegex(terminal.expect("MiB"), r"Reading +[\d.]+ MiB")
        terminal.send(CTRL_C)
        self.assertEqual(terminal.finish()[0], -signal.SIGINT)


class FromPipe(ShellTest):
    def script(self, text, *flags):
        return self.output("interactive", "trace", *flags, stdin=text.encode())

    def test_only_results_are_printed_and_no_history_is_kept(self):
        self.assertEqual(self.script(f"\ufeff.mode csv\r\n{COUNT}\r\nSELECT\r\n4 AS m"), '"n"\n3\n"m"\n4\n')
        self.assertFalse((self.folder / ".local").exists())

    def test_quit_ends_the_script(self):
        for line in ".quit", "quit", " exit ;":
            self.assertEqual(self.script(f"{line}\n{COUNT}\n"), "")

    def test_help_needs_no_dot_unless_a_statement_is_open(self):
        self.assertEqual(self.script("help\n"), self.script(".help\n"))
        self.assertEqual(self.script("SELECT 1 AS\nhelp;\n").split()[0], "help")

    def test_the_prompt_follows_the_batch(self):
        output = self.output("trace", "-i", "-Q", "CREATE TABLE t AS SELECT 1 AS a", stdin=b"SELECT * FROM t")
        self.assertEqual(output, "a\n-\n1\n")

    def test_tables_lists_built_in_and_user_tables(self):
        made = "CREATE TABLE mine(a); CREATE TEMP VIEW mine_too AS SELECT 1;\n"
        names = self.script(made + ".tables\n").split()
        self.assertEqual(names, sorted(names))
        self.assertLessEqual({"heap_graph_object", "heap_graph_root_path", "mine", "mine_too"}, set(names))
        self.assertEqual(self.script(made + ".tables min*\n"), "mine\nmine_too\n")

    def test_schema_gives_meanings_arguments_and_definitions(self):
        meaning = self.output("trace", "--format", "table", "-Q", "SELECT description FROM heapsql_column "
                              "WHERE table_name = 'heap_graph_object' AND name = 'self_size'").splitlines()[2]
        lines = [line.split(None, 2) for line in self.script(".schema heap_graph_object\n").splitlines()]
        self.assertIn(["self_size", "INTEGER", meaning], lines)
        self.assertRegex(self.script(".schema heap_graph_root_path;\n"), r"\Aheap_graph_root_path\(\w+\)\n")
        self.assertEqual(self.script("CREATE TABLE t(a,\n b);\n.schema t\n"), "CREATE TABLE t(a,\n b);\n")

    def test_perfetto_tables_and_functions_are_listed_with_their_columns(self):
        made = ("CREATE PERFETTO TABLE thread AS SELECT 0.5 AS share;\n"
                "CREATE PERFETTO FUNCTION threads(n LONG) RETURNS TABLE(s STRING) AS\nSELECT ';' AS s;\n")
        self.assertEqual(self.script(made + ".tables thread*\n"), "thread\nthreads\n")
        self.assertEqual(self.script(made + ".schema thread*\n"),
                         "thread\n  A Perfetto table.\n    share  REAL\n\n"
                         "threads(in_n)\n  A Perfetto table function.\n"
                         "    s     TEXT\n    in_n  INTEGER  Argument.\n")

    def test_width_cuts_text_but_not_numbers(self):
        sql = "SELECT 'abcdefgh' AS t, 12345678 AS n;\n"
        lines = self.script(f".width 4\n{sql}.width auto\n{sql}").splitlines()
        self.assertEqual((lines[2], lines[5]), ("a…gh  12345678", "abcdefgh  12345678"))

    def test_read_uses_the_mode(self):
        self.write("my file.sql", COUNT.encode())
        self.assertEqual(self.script(".mode ndjson\n.read 'my file.sql'\n"), '{"n":3}\n')

    def test_timer(self):
        done = self.heapsql("trace", stdin=f".timer on\n{COUNT}\n.timer off\n{COUNT}\n".encode())
        self.assertRegex(done.stderr.decode(), r"\ATime: [\d.]+ ms\n\Z")

    def test_help_lists_the_commands(self):
        self.assertRegex(self.script(".help\n"), r"(?m)^\.schema \[PATTERN\] +Show")

    def test_mistakes_are_reported_and_the_script_goes_on(self):
        for line, message in ((".bogus x", "no command .bogus;"), (".mode xml", "unknown format"),
                              (".timer", "usage: .timer on|off"), (".width -1", "usage: .width"),
                              (".read missing", "missing: No such file"), (".schema zz", "no table matches")):
            done = self.heapsql("trace", stdin=f"{line}\n{COUNT}\n".encode())
            self.assertEqual((done.returncode, done.stdout), (0, b"n\n-\n3\n"))
            self.assertIn(message, done.stderr.decode())

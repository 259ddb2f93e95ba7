"""The five output formats, in a pipe and on a terminal."""
import json
import random
import struct

from support import HOSTILE, HOSTILE_SHOWN, ShellTest, counting, heap_dump, literal
from support.reporting import ReportTest, graph, pick, profile

FORMATS = ("table", "csv", "json", "ndjson", "markdown")
VALUES = "SELECT -1 AS i, 0.5 AS r, 'x\"y' AS t, NULL AS n, x'00ff' AS b"


def failing_at(row):
    return counting(f"i, printf('%.1000c', 'x') AS pad, iif(i = {row}, abs(-1 << 63), 0) AS zero")


class FormatTest(ShellTest):
    def show(self, name, sql):
        return self.output("trace", "--format", name, "-Q", sql)

    def on_terminal(self, name, sql, *flags, columns=200):
        code, output = self.terminal("trace", "--format", name, "-Q", sql, *flags, columns=columns).finish()
        self.assertEqual(code, 0)
        return output


class AllFormats(FormatTest):
    def test_a_statement_that_fails_early_prints_nothing(self):
        for name in FORMATS:
            done = self.heapsql("trace", "--format", name, "-Q", failing_at(500))
            self.assertEqual((name, done.returncode, done.stdout), (name, 1, b""))
            self.assertIn(b"integer overflow", done.stderr)

    def test_control_characters_never_reach_a_terminal(self):
        self.write("trace", heap_dump(class_name=HOSTILE))
        sql = 'SELECT name AS "\x1b[2J\u202e" FROM heap_graph_class'
        for name in FORMATS:
            output = self.on_terminal(name, sql)
            self.assertTrue(output.replace("\n", "").isprintable(), output)
        self.assertEqual(self.on_terminal("csv", sql), f'"\\x1b[2J\\u202e"\n"{HOSTILE_SHOWN}"\n')

    def test_nor_do_they_through_an_error(self):
        code, output = self.terminal("trace", "-Q", 'SELECT * FROM "\x1b[2J"').finish()
        self.assertEqual(code, 1)
        self.assertIn(r"no such table: \x1b[2J", output)
        self.assertNotIn("\x1b", output)


class Csv(FormatTest):
    def test_values(self):
        self.assertEqual(self.show("csv", VALUES),
                         '"i","r","t","n","b"\n-1,0.500000,"x""y","[NULL]","<raw bytes>"\n')

    def test_numbers(self):
        cases = {"-1 << 63": str(-1 << 63), "1e-9": "0.000000", "1e999": "inf", "-1e999": "-inf",
                 "-3.0": "-3.000000", "0.0 * -1": "-0.000000", "1e18": "1000000000000000000.000000"}
        for sql, text in cases.items():
            self.assertEqual(self.show("csv", f"SELECT {sql} AS v"), f'"v"\n{text}\n')
        self.assertEqual(len(self.show("csv", "SELECT 1e300 AS v").split()[1]), 255)

    def test_text_is_raw_in_a_pipe_and_ends_at_a_nul(self):
        done = self.heapsql("trace", "-Q", f'SELECT {literal(HOSTILE + bytes([0, 65]))} AS "a""b"')
        self.assertEqual(done.stdout, b'"a""b"\n"' + HOSTILE + b'"\n')

    def test_which_statements_print(self):
        sql = "CREATE TABLE t(a); SELECT a FROM t; SELECT 1 AS suppress_query_output; SELECT 2 AS b"
        self.assertEqual(self.show("csv", sql), '"a"\n\n"b"\n2\n')


class Json(FormatTest):
    def rows(self, sql):
        return json.loads(self.show("json", sql).encode(), parse_constant=self.fail)

    def test_values(self):
        self.assertEqual(self.show("ndjson", VALUES), '{"i":-1,"r":0.5,"t":"x\\"y","n":null,"b":"00ff"}\n')
        self.assertEqual(self.rows("SELECT 1e999 AS a, '' AS b, x'' AS c"), [{"a": None, "b": "", "c": ""}])

    def test_reals_keep_every_bit(self):
        rows = self.rows("SELECT 1.0 / 3 AS a, 0.1 + 0.2 AS b, 2.0 AS c, 1.0 * (1 << 62) AS d")
        self.assertEqual(repr(rows), repr([{"a": 1 / 3, "b": 0.1 + 0.2, "c": 2.0, "d": 2.0 ** 62}]))

    def test_all_statements_share_one_array(self):
        self.assertEqual(self.rows("SELECT 1 AS a; SELECT 1 WHERE 0; SELECT 2 AS b"), [{"a": 1}, {"b": 2}])
        self.assertEqual(self.rows("CREATE TABLE t(a); SELECT * FROM t"), [])

    def test_repeated_names_keep_their_values(self):
        self.assertEqual(self.rows('SELECT 1 AS a, 2 AS "a:3", 3 AS a'), [{"a": 1, "a:3": 2, "a:3:3": 3}])

    def test_random_bytes_keep_what_is_valid(self):
        generator = random.Random(1)
        pieces = [c.encode() for c in '\0"\\\n\x7f\x9bé漢\u202e😀'] + [struct.pack("B", n) for n in range(256)]
        pieces += [b"\xed\xa0\x80", b"\xf4\x90\x80\x80", b"\xc0\x80", b"\xf8\x88\x80\x80\x80"] * 5
        texts = [b"".join(generator.choices(pieces, k=12)) for _ in range(300)]
        rows = self.rows("VALUES " + ",".join(f"({literal(text)})" for text in texts))
        self.assertEqual([row["column1"].replace("\ufffd", "") for row in rows],
                         [text.decode(errors="ignore") for text in texts])

    def test_the_array_is_closed_after_a_late_failure(self):
        done = self.heapsql("trace", "--format", "json", "-Q", failing_at(2000))
        self.assertEqual(done.returncode, 1)
        numbers = [row["i"] for row in json.loads(done.stdout)]
        self.assertEqual(numbers, list(range(1, max(numbers) + 1)))


class Markdown(FormatTest):
    def test_values(self):
        self.assertEqual(self.show("markdown", VALUES).splitlines(), [
            "| i | r | t | n | b |",
            "| ---: | ---: | --- | --- | --- |",
            "| -1 | 0.5 | x\"y | NULL | x'00ff' |"])

    def test_cells_stay_text(self):
        text = b"a|b\\|\n<i>[x](http://www.y) *z* _w_ `v` &amp; self_size"
        self.assertEqual(
            self.show("markdown", f"SELECT {literal(text)} AS t").splitlines()[2],
            r"| a\|b\\\|\\n\<i\>\[x\](http\://www\.y) \*z\* \_w\_ \`v\` \&amp; self_size |")


class Table(FormatTest):
    def test_columns_line_up_by_display_width(self):
        sql = "SELECT '漢字é' AS name, 5 AS n, 'x' AS z UNION ALL SELECT NULL, 1000, 'yy'"
        self.assertEqual(self.show("table", sql).splitlines(), [
            "name      n  z",
            "-----  ----  --",
            "漢字é     5  x",
            "NULL   1000  yy"])

    def test_later_rows_widen_a_column_and_lose_nothing(self):
        lines = self.show("table", counting("iif(i < 1500, 'a', 'longer') AS t, i", 1500)).splitlines()
        self.assertEqual((len(lines), lines[2], lines[-1]), (1502, "a     1", "longer  1500"))

    def test_the_widest_text_is_cut_to_fit_the_terminal(self):
        sql = f"SELECT '{'漢' * 50}' AS a, 'short' AS b, 1234567890 AS n"
        lines = self.on_terminal("table", sql, columns=40).splitlines()
        self.assertEqual(lines[2], "漢" * 3 + "…" + "漢" * 7 + "  short  1234567890")
        self.assertIn("-W", lines[3])
        self.assertIn("漢" * 50, self.on_terminal("table", sql, "-W", columns=40))

    def test_too_many_columns_become_records(self):
        sql = "SELECT 1 AS first_column, 2 AS second_column, 'some words that need to fold' AS third_column"
        self.assertEqual(self.on_terminal("table", sql, columns=40).splitlines(), [
            "-[ row 1 ]-",
            "first_column   1",
            "second_column  2",
            "third_column   some words that need to",
            "               fold",
            "(1 row)"])


class StepsTest(ReportTest):
    def test_a_name_that_holds_an_arrow_is_one_step(self):
        name = "call<fn(u8) -> u8, a <- b>"
        self.trace(profile({f"main;{name}": 4096}))
        row, = self.heap("top", "--by=stack", "trace")["rows"]
        self.assertEqual([step["text"].partition(" (")[0] for step in row["stack_steps"]], [name, "main"])
        self.assertEqual(row["stack"], " <- ".join(pick(row["stack_steps"], "text")))
        sql = f"SELECT parent_id FROM stack_profile_callsite WHERE id = {row['stack_steps'][0]['id']}"
        self.assertEqual(self.output("trace", "-Q", sql).split()[1], str(row["stack_steps"][1]["id"]))
        for form in "table", "markdown":
            self.assertIn(name, self.output("top", "--by=stack", "--format", form, "trace"))

    def test_a_path_lists_its_steps_from_the_root(self):
        self.trace(graph({"cache": ("app.Entry", 3, 64)}))
        row, = self.heap("why", "trace", "app.Entry")["paths"]
        self.assertEqual(row["path"], " -> ".join(pick(row["path_steps"], "text")))
        self.assertEqual(row["path_steps"][-1]["id"], row["object_id"])

"""heapsql search, and heap_graph_matching_strings."""
import random
import re

from support.dumps import BYTE, CHAR, OBJECT, Dump, DumpTest
from support.reporting import ReportTest, pick


def strings(held, garbage=()):
    """`held` maps static fields of app.Main to the texts in their arrays."""
    dump = Dump()
    string = dump.add_class("java/lang/String", {"value": OBJECT, "coder": BYTE})
    array = dump.add_class("[Ljava/lang/Object;")

    def add(text):
        if text.isascii():
            return dump.instance(string, dump.array(BYTE, text.encode()), 0)
        units = text.encode("utf-16-le")
        if len(text) % 2:
            return dump.instance(string, dump.array(CHAR, memoryview(units).cast("H")), 0)
        return dump.instance(string, dump.array(BYTE, memoryview(units).cast("b")), 1)

    dump.root(dump.add_class("app/Main", statics={
        field: (OBJECT, dump.object_array(array, [*map(add, texts)])) for field, texts in held.items()}))
    for text in garbage:
        add(text)
    return bytes(dump)


class Search(DumpTest, ReportTest):
    def test_matches_by_text_and_holder(self):
        self.write("dump", strings({"urls": ["jdbc:a", "jdbc:a", "jdbc:€", "jdbc:€€", "http"],
                                    "other": ["jdbc:a"]}, garbage=["JDBC:old"] * 3))
        heap = self.heap("search", "dump", "(?i)^jdbc:")
        self.assertEqual((heap["instance_count"], heap["garbage_count"]), (8, 3))
        self.assertEqual(pick(heap["strings"], "text", "instance_count", "held_by"),
                         [("jdbc:a", 2, "static app.Main.urls"), ("jdbc:€", 1, "static app.Main.urls"),
                          ("jdbc:€€", 1, "static app.Main.urls"), ("jdbc:a", 1, "static app.Main.other"),
                          ("JDBC:old", 3, None)])
        self.assertIn("static app.Main.urls -> ", heap["strings"][0]["path"])
        self.assertEqual(pick(self.heap("search", "dump", ":.{2}$")["strings"], "text"), ["jdbc:€€"])
        self.assertIn("No string matches.", self.output("search", "dump", "absent"))
        self.write("search.sql", self.output("search", "dump", "http|'", "--show-sql").encode())
        self.assertIn("is held through static app.Main.urls", self.output("dump", "-q", "search.sql"))

    def test_text_stays_text(self):
        self.write("dump", strings({"texts": ["=key\x1b[2J\0\nend", "€" * 999 + "key" + "€" * 999, ""]}))
        for form in "table", "markdown":
            self.assertNotRegex(self.output("search", "dump", "key", "--format", form), "[\x1b\0]")
        self.assertIn("=key\\x1b[2J\\x00\\nend", self.output("search", "dump", "key"))
        self.assertIn(b"\"'=key", self.heapsql("search", "dump", "key", "--format", "csv").stdout)
        self.assertEqual(pick(self.heap("search", "dump", "€key|^$")["strings"], "text"),
                         ["…" + "€" * 15 + "key" + "€" * 50 + "…", ""])

    def test_many_chunks_on_any_number_of_threads(self):
        chance = random.Random(1)
        texts = [f"{chance.getrandbits(40):x}" for _ in range(70000)]
        self.write("dump", strings({"texts": texts}))
        for threads in "1", "4":
            self.assertEqual(self.rows("dump", "SELECT excerpt FROM heap_graph_matching_strings('a.?bc')",
                                       "--threads", threads),
                             [(text,) for text in texts if re.search("a.?bc", text)])

    def test_questions_without_an_answer(self):
        self.write("dump", strings({"texts": ["a"]}))
        self.assert_refused(["search", "trace", "a"], "only an HPROF dump")
        self.assert_refused(["search", "dump", "(a"], "invalid pattern")
        self.assert_refused(["search", "dump"], "no pattern")
        self.output("redact", "dump", "redacted")
        self.assertIn("no text to search", self.refusal("search", "redacted", "a"))
        self.assertEqual(self.rows("trace", "SELECT * FROM heap_graph_matching_strings('')"), [])

"""heapsql show, and the functions behind it."""
import random

from support import heap_profile
from support.dumps import BYTE, CHAR, DOUBLE, INT, DumpTest
from support.objects import Heap
from support.reporting import ReportTest, pick

CONTROLS = "a\x1b]0;title\x07\r\nz"


class Show(ReportTest, DumpTest):
    def setUp(self):
        super().setUp()
        heap = self.built = Heap()
        customer = heap.new("shop.Customer", name=heap.text("Ann"),
                            age=heap.new("java.lang.Integer", value=(INT, 41)))
        lines = heap.new("java.util.ArrayList", elementData=heap.texts(*map(str, range(30)), None),
                         size=(INT, 30))
        self.order = heap.new("shop.Order", customer=customer, lines=lines, coupon=0, total=(DOUBLE, 9.5),
                              grade=(CHAR, ord("b")), note=heap.text(CONTROLS))
        heap.new("shop.Receipt", order=self.order)
        heap.statics("shop.Cache$Orders", LAST=self.order, NONE=0, HITS=(INT, 3),
                     BYTES=heap.array(BYTE, [1, -2, 3]))
        heap.statics("shop.Config", NAME=heap.text("x" * 1500))
        heap.statics("other.Config", NAME=heap.text("other"))
        self.write("dump", bytes(heap))

    def show(self, *arguments):
        return self.heap("show", "dump", *arguments)

    def test_an_object(self):
        shown = self.show("Orders.LAST")
        self.assertEqual(pick([shown], "class_name", "address", "retained_count", "length"),
                         [("shop.Order", hex(self.order), 69, None)])
        self.assertEqual(pick(shown["fields"], "name", "type", "value", "text"), [
            ("coupon", "object", None, "null"), ("customer", "object", "shop.Customer", "shop.Customer"),
            ("grade", "char", "b", "'b'"), ("lines", "object", *["java.util.ArrayList of 30"] * 2),
            ("note", "object", CONTROLS, f'"{CONTROLS}"'), ("total", "double", "9.5", "9.5")])
        self.assertEqual(sorted(pick(shown["referrers"], "name")),
                         ["shop.Receipt.order (garbage)", "static shop.Cache$Orders.LAST"])
        self.assertEqual(shown["dominator_id"], self.show("shop.Cache$Orders")["object_id"])
        self.assertIn("Cache$Orders.LAST -> shop.Order", shown["paths"][0]["path"])
        for target in str(shown["object_id"]), hex(self.order), "shop.Cache.Orders.LAST", "Cache$Orders.LAST":
            self.assertEqual(self.show(target), shown)

    def test_pages(self):
        shown = self.show("Orders.LAST.lines", "--offset", "25", "-n", "2")
        self.assertEqual(pick(shown["entries"], "position", "value"), [(25, "25"), (26, "26")])
        self.assertEqual((shown["length"], shown["entries_not_shown"]), (30, {"rows": 3}))
        self.assertEqual(self.show("Orders.LAST.lines", "--offset", "99")["entries"], [])
        self.assertEqual(pick(self.show("Orders.BYTES")["entries"], "value"), ["1", "-2", "3"])
        self.assertEqual(self.show("shop.Config.NAME")["value"], "x" * 1000 + "…")
        self.assertEqual(self.show("shop.Config.NAME", "-n", "all")["value"], "x" * 1500)

    def test_a_static_field_without_an_object(self):
        self.assertRegex(self.show("Orders.HITS")["answer"], r"^shop.Cache\$Orders.HITS is 3\. .* class shop")
        self.assertIn("NONE is null.", self.show("Orders.NONE")["answer"])

    def test_controls_stay_inert(self):
        for target in "Orders.LAST", "Orders.LAST.note":
            for form in "table", "markdown", "json":
                self.assertNotRegex(self.output("show", "dump", target, "--format", form), "[\x1b\x07\r]")
        self.assertIn(r'"a\x1b]0;title\x07\r\nz"', self.output("show", "dump", "Orders.LAST"))

    def test_its_sql_runs(self):
        self.write("show.sql", self.output("show", "dump", "Orders.LAST.lines", "--show-sql").encode())
        self.assertIn('"java.util.ArrayList of 30"', self.output("dump", "-q", "show.sql"))

    def test_a_path_may_start_at_an_id(self):
        for start, rest in ("Orders.LAST", ".customer.name"), ("Orders.LAST.lines.elementData", "[2]"):
            start_id = self.heap("show", "dump", start)["object_id"]
            self.assertEqual(self.heap("show", "dump", f"{start_id}{rest}")["object_id"],
                             self.heap("show", "dump", start + rest)["object_id"])
        self.assert_refused(["show", "dump", f"{start_id}.gone"], "has no field 'gone'")

    def test_mistakes(self):
        self.write("profile", heap_profile())
        for arguments, cause in [
                (["dump"], "no object is named"), (["dump", "99999"], "no object 99999"),
                (["dump", "0x8"], "no object 0x8"),
                (["dump", "Orders.GONE"], "no class or static field Orders.GONE"),
                (["dump", "Orders.LAST.gone"], "(shop.Order) has no field 'gone'"),
                (["dump", "Orders.HITS.x"], "a primitive value has no 'x'"),
                (["dump", "Orders.LAST", "--dump", "2"], "matches --process and --dump"),
                (["dump", "1", "--offset=-1"], "--offset needs a number"),
                (["profile", "1"], "no Java heap dump")]:
            with self.subTest(cause):
                self.assert_refused(["show", *arguments], cause)
        self.assertRegex(self.refusal("show", "dump", "Config.NAME"),
                         r"ambiguous.*\n +\d+  shop.Config.NAME\n +\d+  other.Config.NAME\n")

    def test_fields_in_sql(self):
        paths = ["customer.name", "customer.age", "total", "coupon.code", "lines.elementData[2]",
                 "lines.elementData[99]", "lines"]
        fields = ", ".join(f"heap_graph_field(object_id, '{path}') AS f{i}" for i, path in enumerate(paths))
        self.assertEqual(self.rows("dump", f"""
            SELECT {fields}, heap_graph_length(heap_graph_field_id(object_id, 'lines.elementData')),
              heap_graph_display(heap_graph_field_id(object_id, 'customer.name'), 2), heap_graph_display(NULL)
            FROM heap_graph_find('Orders.LAST')"""),
                         [("Ann", 41, 9.5, None, "2", None, "java.util.ArrayList of 30", 31, "An…", None)])
        for sql, cause in [("SELECT heap_graph_display(-1)", "no object -1"),
                           ("SELECT * FROM heap_graph_fields(99999)", "no object 99999"),
                           ("SELECT * FROM heap_graph_referrers('x')", "id is an integer"),
                           ("SELECT * FROM heap_graph_entries(0)", "no collection that heapsql knows"),
                           ("SELECT * FROM heap_graph_entry_page(0, -1, 1)", "a position from 0 up"),
                           ("SELECT heap_graph_field(0, '')", "has no field ''")]:
            self.assertIn(cause, self.refusal("dump", "-Q", sql))

    def test_a_redacted_dump_shows_no_made_up_values(self):
        self.output("redact", "dump", "redacted")
        values = dict(pick(self.heap("show", "redacted", "Orders.LAST")["fields"], "name", "value"))
        self.assertEqual((values["total"], values["note"]), (None, "java.lang.String"))

    def test_addresses_in_any_order(self):
        chance = random.Random(1)
        ascending = list(range(1 << 20, (1 << 20) + 16 * 40_000, 16))
        regions = [ascending[start:start + 5000] for start in range(0, len(ascending), 5000)]
        chance.shuffle(regions)
        for ids in ascending, sum(regions, []), chance.sample(ascending, len(ascending)):
            heap = Heap()
            empty = heap.declare("app.Empty")
            for id in ids:
                heap.instance(empty, id=id)
            wanted = [ids[0], ids[-1], empty, *chance.sample(ids, 20)]
            texts = ", ".join(f"('{id:#x}')" for id in [*wanted, ids[5] + 8])
            found = self.rows(heap, f"""SELECT address FROM (VALUES {texts})
                CROSS JOIN heap_graph_find(column1) CROSS JOIN heap_graph_object_address ON id = object_id""")
            self.assertEqual(found, [(id,) for id in wanted])

"""Every view of a real JVM's dump. The numbers on the screen must be those that SQL gives."""
from urllib.parse import quote

from selenium.webdriver import Keys

from exploring import JVM_ATTACK_SHOWN, ExplorerTest, jvm_dumps
from support.browser import card, set_screen

CLASSES = """(SELECT class_name AS name, sum(reachable_size + reachable_native_size) AS size,
  sum(reachable_count) AS count, sum(name_retained_size) AS retained FROM {}heap_graph_retained_class
  GROUP BY 1 HAVING count)"""
OWN_CLASSES, EARLIER_CLASSES = CLASSES.format(""), CLASSES.format("before_")
RETAINED = "retained_size + retained_native_size"
HEAP_SIZE = "SELECT sum(self_size + native_size) FROM heap_graph_object WHERE reachable"
TREE = card("Dominator tree")


class JavaTest(ExplorerTest):
    def id_of(self, target):
        return self.value(f"SELECT object_id FROM heap_graph_find('{target}')")

    def retained(self, id):
        return self.value(f"SELECT {RETAINED} FROM heap_graph_retained_object WHERE id = {id}")

    def assert_every_view_fits_a_phone(self):
        set_screen(self.browser, width=400, theme="dark")
        for address in ("overview", "classes", "class?name=Market$Order", "dominators", "flame", "threads",
                        "waste", f"object?id={self.id_of('Market.BY_NUMBER')}", "search?q=Order", "sql"):
            self.open(address)
            self.assert_fits_screen()
            self.assertEqual(self.texts(".failure"), [])
            for table in self.all(".table"):
                self.assertEqual(table.get_property("scrollWidth"), table.get_property("clientWidth"),
                                 address)


class OneDump(JavaTest):
    @staticmethod
    def traces():
        return jvm_dumps()[:1]

    def test_the_overview_has_the_size_and_suspects_that_lead_to_objects(self):
        self.open()
        self.assertEqual(self.texts("nav a"),
                         ["Overview", "Classes", "Dominators", "Flame graph", "Threads", "Waste", "SQL"])
        self.assertEqual(self.stats()["Reachable"], self.value(HEAP_SIZE))
        self.assertEqual([(int(figure.get_attribute("value")),)
                          for figure in self.all(f"{card('Leak suspects')} strong data")],
                         self.sql("SELECT size FROM heap_graph_suspects(1) LIMIT 10", "suspects"))
        self.click("Market$Vault.gold")
        self.assertEqual(self.stats()["Retained"], self.retained(self.id_of("Market.VAULT")))

    def test_classes_sort_and_filter_over_all_rows(self):
        table = card("By class")
        self.open("classes")
        self.assertEqual(self.text(".total"), f"{self.value(f'SELECT count(*) FROM {OWN_CLASSES}'):,} rows")
        for header, order in ((None, "size DESC"), ("Retained", "retained DESC"), ("Count", "count DESC"),
                              ("Count", "count")):
            if header:
                self.click(header)
            self.assertEqual(self.rows(table, "name", "size", "count", "retained_size")[:20],
                             self.sql(f"SELECT * FROM {OWN_CLASSES} "
                                      f"ORDER BY {order}, size DESC, name LIMIT 20"))
        self.focus(".table")
        self.press(Keys.END)
        self.assertEqual(self.rows(table, "name")[-1], "byte[]")
        self.type("[aria-label=Filter]", "vAULT")
        self.assertCountEqual(self.rows(table, "name"), ["Market$Vault", "java.lang.Class<Market$Vault>"])
        self.type("[aria-label=Filter]", "'%")
        self.assertIn("No name has that in it.", self.text(table))

    def test_packages_lead_to_their_classes_and_loaders_to_their_objects(self):
        self.open("classes")
        self.click("Packages")
        self.assertEqual(sum(self.rows(card("By package"), "size")), self.value(HEAP_SIZE))
        self.click("java.util.jar")
        self.assertCountEqual(
            self.rows(card("By class"), "name", "size"),
            self.sql(f"SELECT name, size FROM {OWN_CLASSES} WHERE name GLOB 'java.util.jar.*'"))
        self.click("Loaders")
        self.assertEqual(
            self.rows(card("By loader"), "size", "count"),
            self.sql("SELECT size, count FROM heap_graph_loaders(1, 'unreleased') ORDER BY size DESC",
                     "loaders"))
        self.click("jdk.internal.loader.ClassLoaders$AppClassLoader")
        self.assertIn("parent", self.rows(card("Fields"), "name"))

    def test_a_class_has_its_instances_paths_and_holders(self):
        sizes = [size for size, in self.sql(f"SELECT {RETAINED} FROM heap_graph_retained_object "
                                            "WHERE class_name = 'Market$Order' ORDER BY 1 DESC")]
        self.open("classes")
        self.click("Market$Order")
        self.assertEqual((self.stats()["Instances"], self.stats()["Retained"]), (3000, sum(sizes)))
        self.assertEqual(self.rows(card("Instances"), "retained_size")[:30], sizes[:30])
        self.focus(".table")
        self.press(Keys.END)
        self.assertEqual(self.rows(card("Instances"), "retained_size")[-30:], sizes[-30:])
        self.click("Root paths")
        self.assertIn("3,000 instances", self.text(".findings li"))
        self.click("Holders")
        self.assertLess({"static Market.BY_NUMBER", "Market$Customer.orders"},
                        set(self.texts(".holder .name")))

    def test_an_object_has_fields_and_referrers_with_what_clearing_each_would_free(self):
        order = self.id_of("Market.BY_NUMBER[5]")
        receipt = self.retained(self.id_of(f"{order}.receipt"))
        self.open(f"object?id={order}")
        fields = {name: rest for name, *rest in self.rows(card("Fields"), "name", "text", "freed_size")}
        self.assertEqual([fields[name] for name in ("number", "receipt", "customer")],
                         [["5", ""], ["byte[205]", receipt], ["Market$Customer", "shared"]])
        self.assertEqual(self.rows(card("Referrers"), "text", "freed_size"),
                         [("java.util.HashMap$Node.value", "shared"),
                          ("java.lang.Object[] at [0]", "shared")])
        self.click('"waiting for payment"')
        self.assertEqual(self.text(".value"), "waiting for payment")

    def test_clearing_holders_until_the_object_would_be_freed(self):
        self.open(f"object?id={self.id_of('Market.BY_NUMBER[5]')}")
        for field, verdict in (("Market.BY_NUMBER", "It would stay"),
                               ("Market$Customer.orders", "It would be freed")):
            self.all(f"[aria-label='What if {field} were cleared?']")[0].click()
            self.settle()
            self.assertIn(verdict, self.text(".verdict"))
        self.reload()
        fields = """SELECT group_concat(id) FROM heap_graph_declared_field
                    WHERE name IN ('Market.BY_NUMBER', 'Market$Customer.orders')"""
        freed = self.value(f"SELECT all_freed_size FROM heap_graph_without(1, NULL, ({fields}), NULL)")
        self.assertEqual(self.all(".verdict data")[0].get_attribute("value"), str(freed))
        self.assertIn("Nothing else holds it.", self.text(card("Holders")))

    def test_a_map_has_its_entries(self):
        self.open(f"object?id={self.id_of('Market.BY_NUMBER')}")
        self.focus(f"{card('Entries')} .table")
        self.press(Keys.END)
        self.assertEqual(self.rows(card("Entries"), "key", "text", "retained_size")[-1],
                         ("2999", "Market$Order", self.retained(self.id_of("Market.BY_NUMBER[2999]"))))

    def test_the_dominator_tree_opens_by_keyboard_and_survives_a_reload(self):
        market = self.id_of("Market")
        children = self.sql(
            f"""SELECT sum({RETAINED}) FROM heap_graph_retained_object WHERE dominator_id = {market}
                                GROUP BY class_name ORDER BY 1 DESC LIMIT 3""")
        self.open("dominators")
        self.focus(".table")
        self.press(Keys.RIGHT, Keys.DOWN, Keys.DOWN, Keys.RIGHT)
        self.reload()
        rows = self.rows(TREE, "name", "count", "size")
        self.assertEqual(rows[:3], [("class Market", "", self.retained(market)),
                                    ("Market$Vault", "", *children[0]), ("Market$Order", 3000, *children[1])])
        self.assertEqual(rows[3], ("Market$Order", "", self.value(
            f"SELECT max({RETAINED}) FROM heap_graph_retained_object WHERE class_name = 'Market$Order'")))
        self.assertEqual(self.text(".map-title .name"), "Market$Order")
        self.focus(".table")
        self.press(Keys.UP, Keys.ENTER)
        self.assertIn("Market$Vault, object", self.text("h2"))

    def test_a_long_level_comes_in_pages(self):
        self.open(f"dominators?root={self.id_of('Market')}")
        self.focus(".table")
        self.press(Keys.DOWN, Keys.RIGHT)
        for shown in 50, 100:
            rows = self.rows(TREE, "name", "count", "size")
            self.assertEqual(rows[2 + shown][:2], ("Show more", 3000 - shown))
            self.assertEqual(sum(size for _, _, size in rows[2:3 + shown]), rows[1][2])
            self.click("Show more", ".row .faint")

    def test_chained_nodes_are_counted_with_the_head_of_their_chain(self):
        self.open(f"dominators?root={self.id_of('Market.COLLIDING')}")
        self.focus(".table")
        self.press(Keys.RIGHT, Keys.DOWN, Keys.RIGHT)
        _, nodes, *heads = self.rows(TREE, "name", "count", "size")
        self.assertEqual(nodes[:2], ("java.util.HashMap$Node", 180))
        self.assertEqual([count for _, count, _ in heads], [3] * 50 + [30])
        self.assertEqual(sum(size for _, _, size in heads), nodes[2])

    def test_a_garbled_address_shows_the_whole_heap(self):
        self.open("dominators?root=x")
        self.assertEqual(self.text(".map-title .name"), "The whole heap")
        self.open("flame?zoom=zz&list=1")
        self.assertEqual((self.all(".failure"), self.widths()["all"]), ([], 1))

    def test_the_treemap_opens_the_tree(self):
        self.open("dominators")
        self.all(".tile[title^='int[1048576]: 4.0 MiB']")[0].click()
        self.settle()
        self.assertEqual(self.rows(TREE, "name")[:3], ["class Market", "Market$Vault", "int[1048576]"])
        self.assertEqual(self.texts("[aria-selected=true] .name"), ["int[1048576]"])

    def test_the_flame_graph_counts_all_and_fetches_detail(self):
        self.open("flame")
        whole = "return Number(document.querySelector('.detail data').value)"
        self.assertEqual(self.browser.execute_script(whole), self.value(HEAP_SIZE))
        self.click("With garbage")
        self.assertEqual(self.browser.execute_script(whole),
                         self.value("SELECT sum(self_size + native_size) FROM heap_graph_object"))
        self.click("Bottom-up")
        self.assertEqual(self.widths()["Market$Vault.gold"], self.widths()["static Market.VAULT"])
        self.open("flame")
        drawn = set(self.widths())
        self.box("class java.lang.System").click()
        self.settle()
        self.assertIn("props: java.util.Properties", set(self.widths()) - drawn)
        self.back()
        self.type(".flame input", "vault")
        self.assertEqual([box.text for box in self.all(".match:not(.rest)")], ["VAULT: Market$Vault"])
        self.assertIn("Matched 4.0 MiB", self.text(".flame output"))

    def test_threads_have_their_stacks(self):
        self.open("threads")
        self.assertCountEqual(self.rows(card("Threads"), "name", "size"),
                              self.sql("SELECT thread_name, size FROM heap_graph_threads(1)", "threads"))
        self.assertIn(16 + 8 * 40000, self.rows(card("Stack of main"), "size"))
        self.click("Finalizer")
        self.assertIn("Finalizer$FinalizerThread.run", self.text(card("Stack of Finalizer")))

    def test_waste_is_grouped_by_kind(self):
        expected = self.sql("SELECT level, name, size FROM heap_graph_waste(1, -1, TRUE)", "suspects")
        self.open("waste")
        rows = self.rows(card("Waste"), "name", "size")
        self.assertEqual([row for row in rows if row[0] in self.texts(".row strong")],
                         [(name, size) for level, name, size in expected if level == 0])
        self.click(rows[5][0], ".row .faint")
        self.assertEqual(self.rows(card("Waste"), "size")[:8], [size for _, _, size in expected[:8]])

    def test_search_finds_classes_strings_ids_and_fields(self):
        vault = self.id_of("Market.VAULT")
        self.open()
        self.press("/", "FOR PAY" + Keys.ENTER)
        self.assertEqual(self.rows(card("Strings"), "text", "held_by", "count")[0],
                         ('"waiting for payment"', "Market$Order.state", 3000))
        address = self.value(
            f"SELECT printf('0x%x', address) FROM heap_graph_object_address WHERE id = {vault}")
        for sought in vault, address, "Market.VAULT":
            self.open(f"search?q={sought}")
            self.assertEqual(self.rows(card("Objects"), "text", "retained_size"),
                             [("Market$Vault", self.retained(vault))])
        self.open("search?q=$custom")
        self.assertEqual(self.rows(card("Classes"), "name", "count")[0], ("Market$Customer", 20))
        self.open("search?q=(&as=regexp")
        self.assertEqual(len(self.all(f"{card('Strings')} .failure")), 1)
        self.expected_in_log = "status of 400"

    def test_a_hostile_name_stays_text_in_every_view(self):
        name = quote(JVM_ATTACK_SHOWN)
        for address in ("overview", f"classes?filter={name}", f"class?name={name}",
                        f"object?id={self.id_of('Market.ODD')}", f"dominators?root={self.id_of('Market')}",
                        f"flame?find={name}&direction=up", f"search?q={name}",
                        "sql?q=" + quote("SELECT name FROM heap_graph_class WHERE name GLOB '<*'")):
            self.open(address)
            self.assertIn(JVM_ATTACK_SHOWN,
                          self.text("main") + "".join(title for title, _, _ in self.boxes()), address)
            self.assertEqual((self.all("main img"), self.browser.title[-7:]), ([], "heapsql"))

    def test_back_finds_a_list_as_it_was_left(self):
        self.open("classes")
        self.click("Retained")
        self.focus(".table")
        self.press(Keys.PAGE_DOWN, Keys.PAGE_DOWN, Keys.PAGE_DOWN)
        rows = self.rows(card("By class"), "name")
        self.press(Keys.ENTER)
        self.assertIn(self.text("h2"), rows)
        self.back()
        self.assertEqual(self.rows(card("By class"), "name"), rows)

    def test_a_wrong_address_says_so(self):
        for address, text in (("nothing", "no such view"), ("object?id=99999999", "no such object"),
                              ("object?id=x", "no such object"), ("class?name=None", "no reachable instance"),
                              ("functions", "no stacks"), ("flame?zoom=1234", "lacks the frame"),
                              ("classes?sort=1;--&by=x&dump=9", "byte[]")):
            self.open(address)
            self.assertIn(text, self.text("main"))

    def test_every_view_fits_a_phone(self):
        self.assert_every_view_fits_a_phone()


class TwoDumps(JavaTest):
    traces = staticmethod(jvm_dumps)

    def growth(self):
        return self.value(f"SELECT ({HEAP_SIZE}) - ({HEAP_SIZE.replace('FROM ', 'FROM before_')})")

    def test_the_overview_has_what_grew_until_the_comparison_is_off(self):
        self.open()
        self.assertEqual(self.stats()["Growth"], self.growth())
        self.assertIn("2,000 more Market$Order", self.text(card("What grew most")))
        self.click("no comparison", "option")
        self.assertNotIn("Growth", self.stats())

    def test_classes_packages_and_loaders(self):
        self.open("classes")
        self.assertEqual(
            self.rows(card("By class"), "name", "size_growth", "count_growth", "retained_size_growth")[:5],
            self.sql(f"""SELECT name, a.size - b.size, a.count - b.count, a.retained - b.retained
                         FROM {OWN_CLASSES} a JOIN {EARLIER_CLASSES} b USING (name)
                         ORDER BY 2 DESC, a.size DESC, name LIMIT 5"""))
        for button, title in ("Packages", "By package"), ("Loaders", "By loader"):
            self.click(button)
            self.assertEqual(sum(self.rows(card(title), "size_growth")), self.growth())
        self.open("class?name=Market$Order")
        self.assertEqual(self.text(".stats small"), "+2,000")

    def test_the_dominators_and_the_flame_graph(self):
        self.open("dominators")
        self.assertEqual(sum(self.rows(TREE, "growth")), self.growth())
        self.assertEqual(self.rows(TREE, "name", "count")[0], ("Market$Order", 3000))
        self.open("flame")
        self.assertEqual(self.all(".detail data")[0].get_attribute("value"), str(self.growth()))
        self.assertIn(self.box("value: Market$Order"), self.all(".hot"))
        self.assertIn(self.box("VAULT: Market$Vault"), self.all(".even"))

    def test_threads_waste_strings_and_an_object(self):
        self.open("threads")
        growth = self.value("""INCLUDE PERFETTO MODULE before.heapsql.threads;
            SELECT a.size - b.size FROM heap_graph_threads(1) a
            JOIN before_heap_graph_threads(1) b USING (thread_name) WHERE thread_name = 'main'""", "threads")
        self.assertEqual(self.rows(card("Threads"), "name", "size_growth")[0], ("main", growth))
        self.open("waste")
        self.assertIn(("java.lang.String in Market$Order.state", '"waiting for payment"', 2000 * 64),
                      self.rows(card("Waste"), "name", "example", "size_growth"))
        self.open("search?q=for payment")
        self.assertEqual(self.rows(card("Strings"), "count_growth")[0], 2000)
        self.open("search?q=ing")
        growths = [growth for growth, holder in self.rows(card("Strings"), "count_growth", "held_by")
                   if holder != "(garbage)"]
        self.assertEqual(growths, sorted(growths, reverse=True))
        self.open(f"object?id={self.id_of('Market.BY_NUMBER[5]')}")
        self.assertEqual(self.text(f"{card('The growth of its class')} small"), "+2,000")

    def test_every_view_fits_a_phone(self):
        self.assert_every_view_fits_a_phone()

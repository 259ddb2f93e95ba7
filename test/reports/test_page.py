"""The HTML page, in Chromium."""
import html

from selenium.webdriver import Keys

from support.browser import ATTACK, InBrowser, card, set_screen
from support.reporting import ReportTest, encode, graph, process, profile

LONG_NAME = "com.example.shop.checkout.payment.providers.internal.generated.version_two.TellingEnd"
# Whether the last characters of a name are inside its cell.
SHOWS_END = """const name = arguments[0], text = name.querySelector('bdi').lastChild, range = new Range();
range.setStart(text, text.length - 3);
range.setEnd(text, text.length);
const end = range.getBoundingClientRect(), cell = name.closest('[role=gridcell]').getBoundingClientRect();
return end.left >= cell.left && end.right <= cell.right + 1"""


class Page(InBrowser, ReportTest):
    def open(self, *arguments):
        done = self.heapsql(*arguments, "--html", "page.html")
        self.assertEqual((done.returncode, done.stdout), (0, b""))
        self.browser.get((self.folder / "page.html").as_uri())
        self.settle()

    def highlight(self, text):
        self.all(".flame input")[0].send_keys(text)
        self.settle()
        return self.text(".flame output")

    def test_a_hostile_class_can_be_zoomed_and_searched_and_stays_text(self):
        groups = {"a": (ATTACK, 1, 100), "b": ("Plain", 3, 100)}
        self.open("report", self.trace(process(7, ATTACK), graph(groups)))
        self.assertEqual((self.widths()[ATTACK], self.widths()["Plain"]), (0.25, 0.75))
        self.box(ATTACK).click()
        self.assertEqual((self.widths()[ATTACK], "Plain" in self.widths()), (1, False))
        self.click("Reset zoom")
        self.assertEqual(self.highlight("ONERROR"), "Matched 100 B (25.0%)")
        self.assertEqual(self.all(".match"), [self.box(ATTACK)])
        self.assertIn("</script><img", self.text("h2"))
        self.assertIn(ATTACK, self.texts(".steps li"))
        self.assertIn(ATTACK, self.rows(card("Largest classes"), "name"))
        self.assertEqual((self.all("img, b"), self.browser.title), ([], "heapsql report: trace"))

    def test_it_draws_in_the_sandboxed_frame_of_a_notebook(self):
        page = self.output("report", self.trace(profile({"main;a": 10})), "--html", "-")
        frame = f'<meta charset=utf-8><iframe sandbox="allow-scripts" srcdoc="{html.escape(page)}"></iframe>'
        self.browser.get((self.folder / self.write("notebook.html", frame.encode())).as_uri())
        self.browser.switch_to.frame(0)
        self.wait_for(lambda: list(self.widths()) == ["all", "main", "a"])

    def test_tables_sort_by_value_and_growth_is_drawn(self):
        self.open("report", self.trace(profile({"b": 1}, {"a": 900, "b": 2048, "c": 30})))
        table = card("Largest functions")
        for header, order in ("Size", "bac"), ("Size", "cab"), ("Name", "abc"):
            self.click(header, f"{table} button")
            self.assertEqual("".join(self.rows(table, "name")), order)
        self.assertEqual(len(self.all(".chart circle")), 2)

    def test_the_top_retainer_is_there_however_little_it_takes(self):
        groups = {f"f{n}": (f"C{n}", 1, 1000 + n) for n in range(150)}
        self.open("report",
                  self.trace(graph(groups).replace("id: 1 type_id: 1", "id: 1 type_id: 1 self_size: 8")))
        self.click("Retained")
        self.assertEqual(self.rows(card("Largest classes"), "name", "size", "retained_size")[0],
                         ("java.lang.Class<app.Main>", 8, 8 + sum(range(1000, 1150))))

    def test_a_comparison_is_red_where_it_grew_and_blue_where_it_shrank(self):
        self.open("diff", self.trace(profile({"m;up": 10, "m;gone": 50}, {"m;up": 50})))
        for name, title, tone in (("up", "+40 B, from 10 B to 50 B", "hot"),
                                  ("gone", "-50 B, from 50 B to 0 B", "cold")):
            self.assertEqual(self.box(name).get_attribute("title"), f"{name}: {title}")
            self.assertIn(self.box(name), self.all(f".{tone}"))
        self.assertEqual(self.highlight("up"), "Matched +40 B, from 10 B to 50 B")

    def test_negative_values_stay_inside_the_graph(self):
        text = b"heap profile: 4: -800 [4: -800] @ heapprofile\n"
        sizes = {"0x1 0x9": 500, "0x2 0x9": -500, "0x3": -900, "0x4": 100}
        names = {"0x1": "up", "0x2": "down", "0x3": "lost", "0x4": "kept", "0x9": "even"}
        for stack, size in sizes.items():
            text += f"1: {size} [1: {size}] @ {stack}\n".encode()
            text += "".join(f"#\t{pc}\t{names[pc]}+0x0\tf.go:1\n" for pc in stack.split()).encode()
        self.open("report", self.write("delta", text))
        self.assertEqual(self.widths(),
                         {"all": 1, "even": 0.5, "up": 0.25, "down": 0.25, "lost": 0.45, "kept": 0.05})
        for _, left, width in self.boxes():
            self.assertTrue(left >= 0 and left + width <= 1.001)

    def test_what_is_pruned_is_still_counted(self):
        def roots(count):
            return ("big 30000\n" + "".join(f"small{n} 1\n" for n in range(count))).encode()

        self.open("report", self.write("after", roots(10000)))
        self.assertLess((self.folder / "page.html").stat().st_size, 100_000)
        self.assertEqual(
            [title for title, _, _ in self.boxes()],
            ["all: 40,000 (100.0%)", "10,000 smaller ones: 10,000 (25.0%)", "big: 30,000 (75.0%)"])
        self.open("diff", self.write("before", roots(4000)), "after")
        self.assertEqual(self.boxes()[0][0], "all: +6,000, from 34,000 to 40,000")

    def test_a_match_that_is_too_narrow_to_draw_is_highlighted(self):
        self.open("report", self.write("stacks", b"main;big 3000\nmain;speck 1\nother 3\n"))
        self.assertNotIn("speck", self.widths())
        self.assertEqual(self.highlight("speck"), "Matched 1 (0.0%)")
        self.assertEqual([box.get_attribute("title") for box in self.all(".match")],
                         ["1 smaller one: 1 (0.0%)"])
        self.assertEqual(self.highlight("less"), "No frame matches")

    def test_damage_comes_first(self):
        self.open("report", self.write("cut", encode(profile({"a": 10}, {"a": 20}))[:-5]))
        self.assertIn("The trace is damaged", self.text("h1 + .warning"))
        self.assertEqual(self.text("main").count("The trace is damaged"), 1)

    def test_zoom_reset_and_sort_keep_the_scroll_position(self):
        deep = ";".join(f"f{n}" for n in range(15))
        self.open("report", self.trace(profile({deep: 500, "shallow": 500})))
        set_screen(self.browser, height=500)
        for target in (lambda: self.box("shallow"), lambda: self.find("Reset zoom", "button"),
                       lambda: self.all(f"{card('Largest functions')} button")[0]):
            self.browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", target())
            place = "return [scrollY, document.documentElement.scrollHeight]"
            before = self.browser.execute_script(place)
            target().click()
            self.settle()
            self.assertGreater(before[0], 0)
            self.assertEqual(self.browser.execute_script(place), before)

    def test_the_flame_graph_works_by_keyboard(self):
        self.open("report", self.trace(profile({"main;a": 300, "main;b;c": 100})))
        self.browser.execute_script("arguments[0].focus()", self.find("Reset zoom", "button"))
        self.press(Keys.TAB, Keys.DOWN, Keys.DOWN, Keys.RIGHT)
        self.assertEqual(self.text(".detail"), "b100 B (25.0%)")
        self.press(Keys.ENTER)
        self.assertEqual(self.widths(), {"all": 1, "main": 1, "b": 1, "c": 1})
        self.press(Keys.ESCAPE)
        self.assertEqual(self.widths()["a"], 0.75)

    def test_waste_keeps_its_groups(self):
        boxes = {"a": ("java.lang.Long", 30, 24), "b": ("java.lang.Double", 9, 24)}
        self.open("report", self.trace(graph(boxes)))
        waste = card("Waste")
        self.assertEqual([row.get_attribute("aria-level") for row in self.all(f"{waste} .rows .row")],
                         ["1", "2", "2"])
        self.assertEqual(self.rows(waste, "name", "size")[0], ("Boxed numbers", 39 * 24))
        self.assertEqual(self.all(f"{waste} button"), [])

    def test_commands_are_code_and_fingerprints_are_explained(self):
        self.open("report", self.trace(graph({"a": ("A", 3, 100)})))
        self.assertNotIn("`", self.text("main"))
        self.assertIn("heapsql diff", self.texts(".note code"))
        self.assertIn("A fingerprint names a path across runs", self.text(card("Leak suspects")))

    def test_on_a_phone_tables_fit_and_names_keep_their_end(self):
        set_screen(self.browser, width=400)
        self.open("report", self.trace(graph({"a": (LONG_NAME, 3, 100), "b": ("Plain", 6, 100)})))
        self.assert_fits_screen()
        for table in self.all(".table"):
            self.assertEqual(table.get_property("scrollWidth"), table.get_property("clientWidth"))
        self.assertTrue(self.browser.execute_script(SHOWS_END, self.find(LONG_NAME, ".table .name")))
        self.assertEqual(self.box(LONG_NAME).text, "TellingEnd")

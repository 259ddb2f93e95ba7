"""The HTML page, in Chromium."""
import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

from support.reporting import ReportTest, graph, process, profile

ATTACK = "</script><img src=x onerror=\"document.title='run'\">'><b>"
BOXES = """return [...document.querySelectorAll('.box')].map(box => {
  const own = box.getBoundingClientRect(), all = box.parentNode.getBoundingClientRect();
  const width = box.parentNode.clientWidth;
  return [box.title, (own.left - all.left) / width, own.width / width];
})"""


class Page(ReportTest):
    @classmethod
    def setUpClass(cls):
        options = webdriver.ChromeOptions()
        # The sandbox cannot start as root or in a container, and these pages are the test's own.
        for flag in ("--headless=new", "--no-sandbox", "--disable-dev-shm-usage", "--window-size=1200,900",
                     "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        cls.browser = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
        cls.addClassCleanup(cls.browser.quit)

    def open(self, *arguments):
        self.assertEqual(self.output(*arguments, "--html", "page.html"), "")
        self.browser.get((self.folder / "page.html").as_uri())

    def tearDown(self):
        self.assertEqual(self.browser.get_log("browser"),
                         [])  # Also any request that the page's policy blocked.

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def box(self, name):
        return next(box for box in self.all(".box") if box.get_attribute("title").startswith(name))

    def widths(self):
        return {title.rpartition(": ")[0]: round(width, 2) for title, _,
                width in self.browser.execute_script(BOXES)}

    def test_a_hostile_class_can_be_zoomed_and_searched_and_stays_text(self):
        self.open("report",
                  self.trace(process(7, ATTACK), graph({"a": (ATTACK, 1, 100), "b": ("Plain", 3, 100)})))
        self.assertEqual((self.widths()[ATTACK], self.widths()["Plain"]), (0.25, 0.75))
        self.box(ATTACK).click()
        self.assertEqual((self.widths()[ATTACK], "Plain" in self.widths()), (1, False))
        self.all(".controls button")[0].click()
        self.all("input")[0].send_keys("ONERROR")
        self.assertEqual([box.text for box in self.all(".match")], [ATTACK])
        self.assertEqual(self.all("output")[0].text, "Matched 100 B (25.0%)")
        self.assertIn("</script><img", self.all("h2")[1].text)
        self.assertIn("-> " + ATTACK, self.all("li > pre")[1].text)
        self.assertIn("-> " + ATTACK, self.all("li > details > pre")[1].get_attribute("textContent"))
        self.assertEqual((self.all("img, b"), self.browser.title), ([], "heapsql report: trace"))

    def test_tables_sort_by_value_and_growth_is_drawn(self):
        self.open("report", self.trace(profile({"b": 1}, {"a": 900, "b": 2048, "c": 30})))
        table = self.all("table")[1]
        headers = {header.text: header for header in table.find_elements(By.TAG_NAME, "button")}
        for header, order in ("Size", "bac"), ("Size", "cab"), ("Name", "abc"):
            headers[header].click()
            self.assertEqual("".join(c.text for c in table.find_elements(By.CSS_SELECTOR, "td:last-child")),
                             order)
        self.assertEqual(len(self.all(".chart circle")), 2)

    def test_a_comparison_is_red_where_it_grew_and_blue_where_it_shrank(self):
        self.open("diff", self.trace(profile({"m;up": 10, "m;gone": 50}, {"m;up": 50})))
        for name, title, is_red in ("up", "+40 B, from 10 B to 50 B",
                                    True), ("gone", "-50 B, from 50 B to 0 B", False):
            self.assertEqual(self.box(name).get_attribute("title"), f"{name}: {title}")
            red, _, blue = map(int,
                               self.box(name).value_of_css_property("background-color")[5:].split(",")[:3])
            self.assertEqual(red > blue, is_red)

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
        for _, left, width in self.browser.execute_script(BOXES):
            self.assertTrue(left >= 0 and left + width <= 1.001)

    def test_tiny_nodes_are_pruned(self):
        lines = "".join(f"main;group{n // 100};leaf{n} 1\n" for n in range(30000))
        self.open("report", self.write("wide", lines.encode()))
        self.assertLess((self.folder / "page.html").stat().st_size, 100_000)
        self.assertEqual(len(self.widths()), 2 + 300)

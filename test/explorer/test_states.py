"""Loading, damage, a server that has gone, and traces that lack things."""
import subprocess
from urllib.parse import quote

from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin

from exploring import ExplorerTest, serve
from support import PATIENCE
from support.browser import ATTACK, card
from support.dumps import BYTE, Dump
from support.profilers import HEAPTRACK, MASSIF
from support.recordings import HELD, Chunk, sample
from support.reporting import ReportTest, encode, graph, process, profile


class States(ExplorerTest, ReportTest):
    @classmethod
    def setUpClass(cls):
        """Each test has a trace of its own."""

    def explore(self, data, address=""):
        self.server = serve(self.addCleanup, self.folder / self.write("trace", data))
        self.url = self.server.url
        self.open(address)

    def start_loading(self):
        server = serve(self.addCleanup, "-", stdin=subprocess.PIPE)
        self.browser.get(server.url)
        self.wait_for(lambda: self.all("progress"))
        return server

    def test_a_load_shows_its_progress(self):
        data = encode(profile({"a": 10}))
        server = self.start_loading()
        server.stdin.write(data[:100])
        server.stdin.flush()
        self.wait_for(lambda: self.text(".loading p") == "Reading… 100 B")
        server.stdin.write(data[100:])
        server.stdin.close()
        self.settle()
        self.assertEqual(self.stats()["Live"], 10)

    def test_a_load_that_fails_says_so(self):
        self.expected_in_log = "net::ERR_"
        server = self.start_loading()
        server.stdin.close()
        self.assertEqual(server.wait(PATIENCE), 1)
        self.wait_for(lambda: "before the trace was loaded" in self.text(".gone"))

    def test_a_server_that_has_gone_says_so(self):
        self.expected_in_log = "net::ERR_"
        self.explore(encode(profile({"a": 10})))
        self.server.terminate()
        self.server.wait(PATIENCE)
        self.click("a")
        self.assertIn("heapsql has stopped", self.text(".gone"))
        self.assertEqual(self.text(".failure"), "heapsql does not answer.")

    def test_damage_is_at_the_top_of_every_view(self):
        self.explore(encode(profile({"a": 10}, {"a": 20}))[:-5])
        for view in "Overview", "Functions", "Flame graph":
            self.click(view)
            self.assertIn("The trace is damaged", self.text("main > .warning:first-child"))

    def test_a_trace_without_a_heap_still_has_sql(self):
        self.explore(encode(process(7, "idle")))
        self.assertIn("The trace has no heap dump or heap profile", self.text(".note"))
        self.open("sql?q=SELECT name FROM process WHERE pid = 7")
        self.assertEqual((self.rows(card("SQL"), "name"), self.texts("nav a")),
                         (["idle"], ["Overview", "SQL"]))

    def test_a_flight_recording_has_its_old_objects_with_or_without_allocations(self):
        suspects = card("Leak suspects, from samples of old objects")
        for chunk in sample(), Chunk().jvm(7).old_object("[B", "app/Order.<init>:5", HELD):
            self.explore(bytes(chunk))
            self.assertEqual(self.text(f"{suspects} .headline"), "1 sample100.0%")
            self.assertIn("Held by static app.Main.CACHE", self.text(f"{suspects} p"))
            self.assertEqual(self.text(f"{suspects} .steps li"), "app.Order.<init> (line 5)")
            self.assertIn("but not its size", self.text(card("About the recording")))
            self.browser.get("about:blank")

    def test_a_chart_without_a_clock_gives_no_times(self):
        self.explore(MASSIF.replace(b"time_unit: ms", b"time_unit: i"))
        self.assertIn("1000 B", self.text(".chart .peak"))
        for title in self.texts(".chart title"):
            self.assertRegex(title, r"\ADump \d: \d+ B\Z")

    def test_a_chart_starts_at_a_peak_that_came_before_the_first_dump(self):
        self.explore(HEAPTRACK.replace(b"c a\nR 10\n", b""))
        self.assertEqual(self.texts(".chart title"), ["A peak, at 0 s: 216 B", "Dump 1, at 0.02 s: 116 B"])

    def test_rows_that_grew_alike_go_by_size(self):
        groups = {"a": ("A", 1, 100), "b": ("B", 1, 300), "c": ("C", 1, 200)}
        self.explore(encode(graph(groups), graph(groups, second=2)), "classes?before=1")
        self.assertEqual(self.rows(card("By class"), "name")[:3], ["B", "C", "A"])

    def test_the_pickers_choose_a_process_and_a_heap(self):
        self.explore(
            encode(process(7, "app"), process(8, "helper"), graph({"a": ("A", 3, 1000)}), profile({"f": 50}),
                   profile({"g": 20}, pid=8, sequence=3)), "classes")
        self.assertEqual(self.texts("nav a"),
                         ["Overview", "Classes", "Dominators", "Flame graph", "Waste", "SQL"])
        self.assertEqual(self.texts("[aria-label='Group by'] button"), ["Classes", "Packages"])
        for option, size in ("libc.malloc", 50), ("helper (pid 8)", 20):
            self.click(option, "option")
            self.assertEqual(self.stats()["Live"], size)

    def test_two_dumps_of_one_trace_can_be_compared(self):
        self.explore(encode(graph({"a": ("A", 3, 100), "b": ("Gone", 1, 70)}),
                            graph({"a": ("A", 5, 100)}, second=2)))
        self.assertIn("2 more A", self.text(card("What grows")))
        self.all("[aria-label='Compare with'] option")[1].click()
        self.click("Classes")
        rows = self.rows(card("By class"), "name", "size_growth", "size")
        self.assertEqual((rows[0], rows[-1]), (("A", 200, 500), ("Gone", -70, 0)))

    def test_frames_that_no_zoom_can_widen_are_listed(self):
        self.explore(b"big 90000\n" + "".join(f"small{n};leaf{n} 2\n" for n in range(3000)).encode(), "flame")
        self.box("3,000 smaller ones").click()
        self.settle()
        self.assertEqual(self.text(".total"), "3,001 rows")
        self.focus(".table")
        self.press(Keys.END, Keys.ENTER)
        self.assertEqual(self.widths(), {"all": 1, "small999": 1, "leaf999": 1})

    def test_hostile_names_stay_text(self):
        name = ATTACK + "\n\u202e"
        shown = ATTACK + "\\n\\u202e"
        self.explore(encode(graph({"a": (name, 2, 100)}), profile({f"main;{name}": 10}, pid=8)), "classes")
        self.click(shown)
        self.assertEqual((self.text("h2"), self.stats()["Instances"]), (shown, 2))
        self.open(f"function?dump=2&name={quote(name)}")
        self.assertEqual((self.text("h2"), self.stats()["Its own"]), (shown, 10))
        self.assertEqual((self.all("main img, b"), self.browser.title), ([], f"{shown} · trace · heapsql"))

    def test_a_list_that_is_higher_than_a_browser_allows_scrolls_by_rows(self):
        dump = Dump()
        dump.root(dump.array(BYTE, [n % 100 for n in range(2_000_000)]))
        self.explore(bytes(dump), "class?name=byte[]")
        self.click("byte[2000000]")
        table = self.all(f"{card('Entries')} .table")[0]
        self.focus(f"{card('Entries')} .table")
        self.press(Keys.END)
        self.assertEqual(self.rows(card("Entries"), "position", "text")[-1], ("1999999", "99"))
        first = int(self.rows(card("Entries"), "position")[0])
        ActionChains(self.browser).scroll_from_origin(ScrollOrigin.from_element(table), 0, -280).perform()
        self.wait_for(lambda: int(self.rows(card("Entries"), "position")[0]) == first - 10)
        self.browser.execute_script("arguments[0].scrollTop = arguments[0].scrollHeight / 2", table)
        self.wait_for(lambda: abs(int(self.rows(card("Entries"), "position")[0]) - 1_000_000) < 100)

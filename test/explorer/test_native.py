"""Every view of a recorded program."""
from exploring import ExplorerTest, recordings
from support.browser import card, set_screen

LIVE = "SELECT sum(size) FROM heap_profile_allocation"
GROUPS = "heap_profile_groups((SELECT id FROM heap_usual_dump), '{}', 'unreleased', NULL, FALSE)"


class NativeTest(ExplorerTest):
    def flame_size(self):
        return int(self.all(".detail data")[0].get_attribute("value"))

    def live(self, dump="(SELECT id FROM heap_usual_dump)"):
        return self.value(f"{LIVE} WHERE ts <= (SELECT ts FROM heap_dump WHERE id = {dump})", "dumps")


class OneRecording(NativeTest):
    @staticmethod
    def traces():
        return recordings()[:1]

    def test_the_overview_has_growth_with_its_peak_and_the_suspects(self):
        self.open()
        self.assertEqual(self.texts("nav a"), ["Overview", "Functions", "Flame graph", "SQL"])
        self.assertEqual((self.stats()["Live"], self.stats()["Peak"]),
                         (self.live(), self.live("(SELECT id FROM heap_dump WHERE is_peak)")))
        self.assertEqual(len(self.all(".chart circle")),
                         self.value("SELECT count(*) FROM heap_dump", "dumps"))
        self.assertRegex(self.text(".chart .peak"), r"peak [\d.]+ MiB")
        self.assertRegex(self.text(f"{card('Leak suspects')} .steps"),
                         r"new_buffer \(server.c:\d+\)open_session ")

    def test_the_chart_and_the_picker_choose_a_dump(self):
        self.open()
        self.all(".chart circle")[0].click()
        self.settle()
        self.assertEqual(self.stats()["Live"], self.live(1))
        self.all("[aria-label=Dump] option")[1].click()
        self.click("Flame graph")
        self.assertEqual(self.flame_size(), self.live(2))
        self.all("[aria-label='Compare with'] option")[1].click()
        self.settle()
        self.assertEqual(self.flame_size(), self.live(2) - self.live(1))

    def test_functions_lines_and_libraries(self):
        self.open("functions")
        for button, grouping in ("Functions", "function"), ("Lines", "line"), ("Libraries", "library"):
            self.click(button, "button")
            self.assertCountEqual(
                self.rows(card(f"By {grouping}"), "name", "size", "cumulative_size"),
                self.sql(f"SELECT name, size, cumulative_size FROM {GROUPS.format(grouping)}", "calls"))
        self.click("server")
        self.assertEqual(set(self.rows(card("By function"), "library")), {"server"})

    def test_a_function_has_callers_callees_and_stacks(self):
        sizes = dict(self.sql(f"SELECT name, cumulative_size FROM {GROUPS.format('function')}", "calls"))
        self.open("search?q=HANDLE")
        self.click("handle_request")
        self.assertEqual(self.stats(), {"Cumulative": sizes["handle_request"], "Its own": 0})
        self.assertEqual(self.rows(card("Callers"), "name"), ["main"])
        self.assertEqual(self.rows(card("Callees"), "name", "size"),
                         [(name, sizes[name]) for name in ("open_session", "render_page")])
        self.assertEqual(len(self.all(".findings > li")), 2)
        self.click("In the flame graph")
        self.assertEqual(self.all(".match"), [self.box("handle_request")])

    def test_the_flame_graph_is_live_peak_or_total_and_either_way_up(self):
        self.open("flame")
        for button, size in (("Live", self.live()),
                             ("Peak", self.live("(SELECT id FROM heap_dump WHERE is_peak)")),
                             ("All allocated", self.value(f"{LIVE} WHERE size > 0"))):
            self.click(button)
            self.assertEqual(self.flame_size(), size)
        self.click("Bottom-up")
        self.box("open_session").click()
        self.settle()
        self.assertEqual(
            list(self.widths())[:5], ["all", "new_buffer", "open_session", "handle_request", "main"])

    def test_views_of_objects_explain_themselves(self):
        self.open("dominators")
        self.assertEqual(self.text(".lack"), "A profile has stacks, but no objects.")

    def test_every_view_fits_a_phone(self):
        set_screen(self.browser, width=400)
        for address in "overview", "functions", "function?name=main", "flame":
            self.open(address)
            self.assert_fits_screen()


class TwoRecordings(NativeTest):
    traces = staticmethod(recordings)

    def test_each_view_has_the_growth(self):
        growth = self.value(f"SELECT ({LIVE}) - ({LIVE.replace('FROM ', 'FROM before_')})")
        self.open()
        self.assertEqual(self.stats()["Growth"], growth)
        self.assertIn("open_session", self.text(f"{card('The stacks that grew most')} li"))
        self.click("Functions")
        self.assertEqual(sum(self.rows(card("By function"), "size_growth")), growth)
        self.click("handle_request")
        self.assertEqual(self.rows(card("Callees"), "name")[0], "open_session")
        self.click("Flame graph")
        self.assertEqual(self.flame_size(), growth)
        self.assertIn(self.box("open_session"), self.all(".hot"))

"""The SQL view."""
from urllib.parse import quote

from selenium.webdriver import ActionChains, Keys

from exploring import ENDLESS, ExplorerTest, jvm_dumps
from support import counting, scratch_folder
from support.browser import card

RESULT = card("SQL")


class Console(ExplorerTest):
    @staticmethod
    def traces():
        return jvm_dumps()[:1]

    def in_editor(self, selector):
        return self.browser.execute_script(
            "return [...document.querySelector('.editor').shadowRoot.querySelectorAll(arguments[0])]",
            selector)

    def write(self, text):
        self.in_editor(".cm-content")[0].send_keys(text)

    def test_it_completes_and_runs_and_keeps_the_query_in_the_address(self):
        self.open("sql")
        self.write("SELECT count(*) AS n FROM heap_graph_retained_cl")
        self.wait_for(
            lambda: self.in_editor("[aria-selected]")[0].text.startswith("heap_graph_retained_class"))
        self.in_editor("[aria-selected]")[0].click()
        ActionChains(self.browser).key_down(Keys.CONTROL).send_keys(Keys.ENTER).key_up(Keys.CONTROL).perform()
        self.settle()
        self.reload()
        self.assertEqual(self.rows(RESULT, "n"),
                         [str(self.value("SELECT count(*) FROM heap_graph_retained_class"))])

    def test_the_reference_describes_tables_and_starts_a_query(self):
        self.open("sql")
        self.type("[aria-label='Filter the tables']", "is_out_of_memory")
        self.click("heap_graph_thread", "summary")
        self.assertIn("OutOfMemoryError", self.text(".reference dl"))
        self.click("Insert a query")
        self.click("Run")
        thread = self.rows(RESULT, "object_id")[0]
        self.click(thread, "[data-key=object_id] a")
        self.assertIn(f"Thread, object {thread}", self.text("h2"))

    def test_every_panel_opens_a_query_that_runs(self):
        scripts = set()
        for address in ("overview", "classes", "class?name=byte[]", "dominators", "flame", "threads", "waste",
                        "object?id=1"):
            self.open(address)
            scripts |= {link.get_attribute("href") for link in self.all(".to-sql")}
        for address in scripts:
            self.browser.get(address)
            self.settle()
            self.assertRegex(self.text("output"), r"^[\d,]+ rows? in", address)
        self.open("classes")
        shown = self.rows(card("By class"), "name", "size")[:10]
        self.click("SQL", ".to-sql")
        self.assertEqual(self.rows(RESULT, "name", "size")[:10], [(name, str(size)) for name, size in shown])

    def test_a_slow_query_blocks_no_view_and_can_be_cancelled(self):
        self.browser.get(f"{self.url}#/sql?q={quote(ENDLESS)}")
        self.wait_for(lambda: self.text("output") == "Running…")
        self.click("Classes")
        self.assertIn("byte[]", self.rows(card("By class"), "name"))
        self.browser.back()
        self.wait_for(lambda: self.text("output") == "Running…")
        self.click("Cancel")
        self.assertEqual(self.text("output"), "Cancelled.")
        self.open("sql?q=SELECT 7 AS n")
        self.assertEqual(self.rows(RESULT, "n"), ["7"])

    def test_an_error_is_shown_and_harms_no_view(self):
        self.expected_in_log = "status of 400"
        self.open("sql?q=" + quote("CREATE TEMP TABLE heap_graph_retained_class(x); SELECT y"))
        self.assertIn("no such column: y", self.text(".failure"))
        self.click("Classes")
        self.assertIn("byte[]", self.rows(card("By class"), "name"))

    def test_the_csv_has_all_rows_of_the_last_statement(self):
        folder = scratch_folder(self.addCleanup)
        self.browser.execute_cdp_cmd("Browser.setDownloadBehavior",
                                     {"behavior": "allow", "downloadPath": str(folder)})
        self.open("sql?q=" + quote(f"CREATE TABLE é AS {counting('i', 12000)}; SELECT i FROM é"))
        self.assertIn("The first 10,000 rows", self.text("output"))
        self.click("Download CSV")
        expected = ['"i"', *map(str, range(1, 12001))]
        self.wait_for(lambda: [path.read_text().split() for path in folder.glob("heapsql.csv")] == [expected])

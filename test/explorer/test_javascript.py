"""Two V8 snapshots, which have objects but no threads, loaders or packages."""
from exploring import ExplorerTest, snapshots
from support.browser import card


class Snapshots(ExplorerTest):
    traces = staticmethod(snapshots)

    def test_the_overview_has_what_only_a_snapshot_can_tell(self):
        self.open()
        self.assertEqual(self.texts("nav a"), ["Overview", "Classes", "Dominators", "Flame graph", "SQL"])
        expected = self.sql("SELECT name, count FROM heap_graph_new_objects(1, 1) LIMIT 5", "survivors")
        self.assertEqual(self.rows(card("New objects that are alive"), "name", "count")[:5], expected)
        self.assertIn("listeners", self.text(card("Piles of listeners")))

    def test_from_a_class_to_an_object_and_its_id_in_devtools(self):
        self.open("classes?filter=Receipt")
        self.assertEqual(self.all("[aria-label='Group by']"), [])
        self.click("Receipt")
        id = self.text(".row .id")
        self.click("Receipt", ".row a")
        node_id = self.value(f"SELECT node_id FROM heap_graph_v8_node WHERE id = {id}")
        self.assertEqual(self.text(".facts code"), f"@{node_id}")
        self.assertIn("Mailer.retries", self.texts(".holder .name"))

    def test_views_that_do_not_apply_say_why(self):
        for view, text in ("threads", "lists no threads"), ("waste", "JavaScript heap"):
            self.open(view)
            self.assertIn(text, self.text(".lack"))

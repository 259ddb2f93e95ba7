"""Snapshots of real Node processes, with planted leaks."""
import re
import subprocess
from pathlib import Path

import reference
from support import PATIENCE, PROJECT, dumps, ndjson_rows, scratch_folder
from support.archives import tar_of
from support.reporting import ReportTest, pick

HERE = Path(__file__).resolve().parent
SHOP = PROJECT / "examples/leaks/shop.js"
HOLDERS = ["(module shop.js).sessions", "Mailer.retries", "Object.change"]


class NodeTest(ReportTest):
    @classmethod
    def record(cls, *runs):
        cls.snapshots = scratch_folder(cls.addClassCleanup)
        for arguments in runs:
            subprocess.run(["node", *arguments], cwd=cls.snapshots, check=True, timeout=PATIENCE)

    def setUp(self):
        super().setUp()
        for path in self.snapshots.iterdir():
            (self.folder / path.name).symlink_to(path)

    def rows(self, name, sql, *flags):
        return ndjson_rows(self.output(name, *flags, "--format", "ndjson", "-Q", sql))


class Shop(NodeTest):
    @classmethod
    def setUpClass(cls):
        cls.record([SHOP, "before", "after"], [SHOP, "before-again", "again"],
                   [SHOP, "before-mended", "mended", "--mended"])

    def test_every_retained_size_is_the_references(self):
        nodes = reference.read(self.folder / "after")
        found = self.rows("after", "SELECT retained_size FROM heap_graph_retained_object ORDER BY id")
        wanted = reference.retained_sizes(nodes)
        differing = [node["name"] for node, (size,), right in zip(nodes, found, wanted) if size != right]
        self.assertEqual(differing, ["", "(GC roots)"])  # These only list roots.
        self.assertEqual(pick([self.heap("report", "after")], "size", "count"), [(wanted[0], len(nodes))])
        self.assertEqual(self.rows("after", "SELECT count(*) FROM heap_graph_reference"),
                         [(sum(node["edge_count"] for node in nodes),)])

    def test_the_snapshots_of_each_run_are_a_series_of_their_own(self):
        files = ("INCLUDE PERFETTO MODULE heapsql.dumps; SELECT group_concat(file_name, ' ') FROM "
                 "(SELECT * FROM heap_series_file ORDER BY upid, position) GROUP BY upid ORDER BY 1")
        self.assertEqual(self.rows(".", files),
                         [("before after",), ("before-again again",), ("before-mended mended",)])
        heap, = self.json("report", "after", "before")["heaps"]
        self.assertEqual(pick(heap["grown"][:3], "held_by"), HOLDERS)
        self.json("check", "after", "before", "--max-growth", "1MB", exit_code=2)
        self.json("check", "after", "before-again", "--max-growth", "1GB", exit_code=3)

    def test_report_names_each_holder(self):
        heap = self.heap("report", "after")
        self.assertEqual(pick(heap["suspects"][:3], "held_by", "class_name", "instance_count"),
                         list(zip(HOLDERS, ["Session", "sendAgain()", "redraw()"], [2010] * 3)))
        self.assertEqual(pick(heap["listeners"], "held_by", "class_name", "instance_count"),
                         [("Object.change", "redraw()", 2010)])
        self.assertEqual(heap["heap"], "javascript")
        self.assertFalse(self.heap("report", "mended").get("listeners"))

    def test_fingerprints_are_the_same_in_another_run(self):
        first, second = (pick(self.heap("report", name)["suspects"][:3], "fingerprint")
                         for name in ("after", "again"))
        self.assertEqual(first, second)

    def test_diff_ranks_the_leaks_first(self):
        for before in "before", "before-again", "mended":
            self.assertEqual(pick(self.heap("diff", before, "after")["grown"][:3], "held_by"), HOLDERS)

    def test_diff_counts_new_objects_only_within_one_process(self):
        new = dict(pick(self.heap("diff", "before", "after", "-n", "all")["new_objects"], "name", "count"))
        self.assertEqual([new[name] for name in ("Session", "Receipt", "Banner")], [2000] * 3)
        self.assertNotIn("Mailer", new)
        for others in ("after", "before"), ("before-again", "after"), ("before", "again"):
            self.assertFalse(self.heap("diff", *others).get("new_objects"), others)

    def test_a_class_and_a_function_lead_to_their_lines(self):
        lines = list(enumerate(SHOP.read_text().splitlines(), 1))
        mailer, redraw = (next(number for number, line in lines if text in line)
                          for text in ("class Mailer", "redraw = "))
        self.assertRegex(self.heap("show", "after", "Mailer")["defined_at"],
                         rf"^{re.escape(str(SHOP))}:{mailer}:\d+$")
        heap = self.heap("report", "after")
        for row in heap["suspects"][2], heap["listeners"][0]:
            self.assertIn(f"redraw() is defined at shop.js:{redraw}.", row["summary"])

    def test_check_fails_the_leaks_and_passes_the_mended_run(self):
        failed = self.json("check", "after", "--baseline", "before", "--max-growth", "1MiB", exit_code=2)
        self.assertEqual(pick(failed["heaps"][0]["grown"][:3], "held_by"), HOLDERS)
        self.json("check", "mended", "--baseline", "before-mended", "--max-growth", "1MiB")
        self.write("known", "\n".join(HOLDERS).encode())
        self.json("check", "after", "--baseline", "before", "--max-growth", "1MiB", "--suppressions", "known")

    def test_why_names_a_closures_variable_and_weighs_a_cut(self):
        self.assertRegex(self.heap("why", "after", "Receipt")["paths"][0]["short_path"],
                         r"shop.js\).mailer -> Mailer.retries\[\] -> sendAgain\(\).receipt -> Receipt$")
        self.assertEqual(self.heap("why", "after", "sendAgain")["instance_count"], 2010)
        for field, count in ("Mailer.retries", 2010), ("receipt", 2010), ("sessions", 0):
            self.assertEqual(self.heap("why", "after", "Receipt", "--without", field)["freed_count"], count)

    def test_show_lists_a_map_and_an_id_lasts(self):
        shown = self.heap("show", "after", "Mailer")
        self.assertEqual(self.heap("show", "before", f"@{shown['node_id']}")["class_name"], "Mailer")
        self.assertEqual(self.heap("why", "after", f"@{shown['node_id']}")["retained_size"],
                         shown["retained_size"])
        sessions = self.heap("show", "after", "sessions", "--offset", "2008")
        self.assertEqual((sessions["length"], pick(sessions["entries"], "key", "class_name")),
                         (2010, [("token-2008", "Session"), ("token-2009", "Session")]))

    def test_search_finds_a_key(self):
        self.assertEqual(pick(self.heap("search", "after", "^token-1234$")["strings"], "text", "held_by"),
                         [("token-1234", HOLDERS[0])])

    def test_threads_and_the_saved_index_change_nothing(self):
        self.write("packed", tar_of({"heap": (self.folder / "after").read_bytes() + b" " * (9 << 20)}))
        commands = (["report", "packed"], ["why", "packed", "Banner", "--without", "banner"],
                    ["search", "packed", "token-12"], ["show", "packed", "(module shop.js).sessions"],
                    ["diff", "before", "packed"])
        self.env["HEAPSQL_CACHE"] = "off"
        fresh = [self.output(*command, "--threads", "1") for command in commands]
        self.env["HEAPSQL_CACHE"] = str(self.folder / "cache")
        self.assertEqual([self.output(*command, "--threads", "4") for command in commands], fresh)
        self.env["TMPDIR"] = str(self.folder / "missing")  # Loading an archive would need it.
        self.assertEqual([self.output(*command) for command in commands], fresh)

    def test_it_shares_a_trace_with_java_dumps(self):
        java = self.write("java", bytes(dumps.sample()))
        texts = ("SELECT count(*), sum(length(value_string)) FROM heap_graph_object o "
                 "JOIN heap_graph_object_data d ON d.id = object_data_id")
        (count, length), = self.rows("before", texts)
        (java_count, java_length), = self.rows(java, texts)
        members = {"1": java, "2": "before", "3": java}
        self.write("all", tar_of({name: (self.folder / file).read_bytes() for name, file in members.items()}))
        self.assertEqual(self.rows("all", texts), [(count + 2 * java_count, length + 2 * (java_length or 0))])
        self.assertEqual(pick(self.json("report", "all")["heaps"], "heap"), ["javascript", "java"])


class Shapes(NodeTest):
    SERIES = [f"{number}.heapsnapshot" for number in (2, 3, 1)]

    @classmethod
    def setUpClass(cls):
        cls.record([HERE / "shapes.mjs"])

    def test_each_shape_has_its_holder(self):
        heap = self.heap("report", "3.heapsnapshot", "-n", "all")
        paths = {path.partition("(module shapes.mjs).")[2] for path in pick(heap["suspects"], "short_path")}
        self.assertLessEqual({"exported{} -> Item", "vault -> Vault.#store[] -> Item",
                              "Vault -> Vault().everything[] -> Item", "byUser{} -> Object",
                              "keys[] -> Object", "lone{} -> Array",
                              "state -> Object.inner -> Object.queue[] -> Object"}, paths)
        self.assertEqual(pick(heap["listeners"], "class_name", "instance_count"), [("onAbort()", 600)])

    def test_only_show_and_search_print_text_from_the_heap(self):
        last = "3.heapsnapshot"
        for command in (["report", last], ["diff", "1.heapsnapshot", last], ["why", last, "Array"],
                        ["why", last, "(string)"], ["top", last, "--by", "stack"], ["top", last],
                        ["dominators", last], ["check", last, "--max-size", "1"]):
            printed = self.heapsql(*command, "-n", "all", "--format", "json").stdout
            self.assertIn(b"javascript", printed)
            self.assertNotIn(b"hush", printed, command)
        self.assertEqual(pick(self.heap("show", last, "lone")["entries"], "key"),
                         ["hushloneg"])
        self.assertEqual(self.heap("show", last, "(module shapes.mjs).byUser.hushuserg.text")["value"],
                         "hushtextg")

    def test_a_key_of_an_instance_is_an_entry(self):
        shown = self.heap("show", "3.heapsnapshot", "(module shapes.mjs).owners[0]")
        self.assertEqual(pick(shown["entries"], "key"), ["hushmemberg"])
        self.assertIn("#store", pick(shown["fields"], "name"))

    def test_a_table_with_small_integers_gives_a_range(self):
        names = "counts", "seen", "exported"
        shown = [self.heap("show", "3.heapsnapshot", f"(module shapes.mjs).{name}") for name in names]
        self.assertEqual(pick(shown, "value"),
                         ["Map of 300 to 1024", "Set of 256 to 1024", "Registry of 600"])
        self.assertEqual(self.rows("3.heapsnapshot", "SELECT size, capacity FROM heap_graph_collection "
                                                     f"WHERE id = {shown[1]['object_id']}"), [(None, 1024)])

    def test_a_long_string_in_a_weak_map_needs_the_key_and_the_map(self):
        values = ("SELECT count(*), sum(dominator_id = key_id) "
                  "FROM heap_graph_find('(module shapes.mjs).pages'), "
                  "heap_graph_entries(object_id) JOIN heap_graph_retained_object o ON o.id = value_id")
        self.assertEqual(self.rows("3.heapsnapshot", values), [(600, 600)])
        for field in "pages", "readers":
            cut = self.heap("why", "3.heapsnapshot", "(string)", "--without", f"(module shapes.mjs).{field}")
            self.assertEqual(cut["freed_count"], 600)

    def test_a_subclass_of_map_is_one(self):
        self.assertEqual(self.rows("3.heapsnapshot", "SELECT kind, size FROM heap_graph_collection "
                                                     "WHERE class_name = 'Registry'"), [("map", 600)])

    def test_three_snapshots_tell_what_survived(self):
        self.write("all", tar_of({f"{name}": (self.folder / file).read_bytes()
                                  for name, file in zip("abc", self.SERIES)}))
        heap = self.heap("diff", "all", "-n", "all")
        new = {row["name"]: (row["count"], row["survivor_count"]) for row in heap["new_objects"]}
        self.assertEqual((heap["dump"], new["Item"], new["Passing"]), (3, (2000, 1000), (200, 0)))

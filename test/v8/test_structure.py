"""Snapshots that are built by hand: their layouts, what retains, their names, and damage."""
import gzip
import json

from support import ndjson_rows
from support.archives import zip_of
from support.reporting import ReportTest, pick
from support.snapshots import EDGE_FIELDS, EDGE_TYPES, NODE_TYPES, Snapshot, encoded, sample

EVERYTHING = """SELECT o.id, class_name, self_size, retained_size, field_name, field_type_name, owned_id,
  heap_graph_display(o.id)
  FROM heap_graph_retained_object o LEFT JOIN heap_graph_reference ON owner_id = o.id"""


class SnapshotTest(ReportTest):
    def rows(self, data, sql):
        return ndjson_rows(self.output(self.write("heap", bytes(data)), "--format", "ndjson", "-Q", sql))

    def retained(self, heap, *objects):
        sizes = dict(self.rows(heap, "SELECT id, retained_size FROM heap_graph_retained_object"))
        return [sizes[each] for each in objects]

    def path(self, heap, target):
        return self.heap("show", self.write("heap", bytes(heap)), str(target))["paths"][0]["short_path"]

    def freed(self, heap, target, field):
        return self.heap("why", self.write("heap", bytes(heap)), target, "--without", field)["freed_count"]


class Layout(SnapshotTest):
    def test_it_comes_from_the_header(self):
        other = sample().document(["detachedness", "edge_count", "future", "self_size", "id", "name", "type"],
                                  ["future", *reversed(EDGE_FIELDS)], ["future", *reversed(NODE_TYPES)],
                                  EDGE_TYPES[::-1])
        self.assertEqual(self.rows(encoded(other), EVERYTHING), self.rows(sample(), EVERYTHING))

    def test_the_spelling_of_the_json_does_not_matter(self):
        document, wanted = sample().document(), self.rows(sample(), EVERYTHING)
        reordered = {key: document[key] for key in ("snapshot", "strings", "edges", "nodes")}
        for data in (json.dumps(document, indent=1, ensure_ascii=False).encode(), encoded(reordered),
                     b"\xef\xbb\xbf" + encoded(document).replace(b",", b"\r\n, "),
                     gzip.compress(encoded(document)), zip_of({"a": encoded(document)})):
            self.assertEqual(self.rows(data, EVERYTHING), wanted)
        piped = self.output("-", "--format", "ndjson", "-Q", EVERYTHING, stdin=encoded(document))
        self.assertEqual(ndjson_rows(piped), wanted)

    def test_sorted_keys_are_refused_by_name(self):
        document = sample().document()
        document["edges"] *= 1000
        for indent in None, 2:
            self.write("heap", json.dumps(document, sort_keys=True, indent=indent).encode())
            self.assert_refused(["report", "heap"], "a V8 heap snapshot that was rewritten")

    def test_a_size_may_pass_32_bits(self):
        heap = Snapshot()
        heap.edge(heap.top, "data", heap.node("system / JSArrayBufferData", 5 << 30, "native"))
        self.assertEqual(self.retained(heap, heap.top), [5 << 30])


class Retention(SnapshotTest):
    def test_weak_and_shortcut_edges_retain_nothing(self):
        heap = Snapshot()
        item, watcher = heap.node("Item", 100), heap.edge(heap.top, "watcher", heap.node("Watcher"))
        owner = heap.edge(heap.top, "owner", heap.node("Owner", item=item))
        heap.edge(watcher, "target", item, "weak")
        heap.edge(watcher, "bound_argument_0", item, "shortcut")
        self.assertEqual(self.retained(heap, owner, watcher), [108, 8])
        self.assertEqual(self.freed(heap, "Item", "Owner.item"), 1)

    def test_a_weak_maps_value_needs_the_key_and_the_map(self):
        heap = sample()
        self.assertEqual(self.rows(heap, "SELECT class_name, retained_size FROM heap_graph_retained_object "
                                         "WHERE class_name IN ('Key', 'WeakMap') ORDER BY 1"),
                         [("Key", 1008), ("WeakMap", 136)])
        self.assertEqual([self.freed(heap, "Note", field) for field in ("App.key", "App.notes", "App.run")],
                         [1, 1, 0])

    def test_what_the_global_object_reaches_is_retained_there_but_held_from_outside_too(self):
        heap = Snapshot()
        item = heap.node("Item", 100)
        owner = heap.edge(heap.top, "owner", heap.node("Owner", item=item))
        handles = heap.edge(heap.root, 2, heap.node("(Global handles)", 0, "synthetic"), "element")
        heap.edge(handles, 1, heap.node("Socket", item=item), "element")
        self.assertEqual(self.retained(heap, owner), [108])
        self.assertEqual(self.rows(heap, "INCLUDE PERFETTO MODULE android.memory.heap_graph.dominator_tree; "
                                         f"SELECT idom_id FROM heap_graph_dominator_tree WHERE id = {item}"),
                         [(owner,)])
        self.assertEqual(self.freed(heap, "Item", "Owner.item"), 0)
        self.assertIn("Socket.item", pick(self.heap("why", "heap", "Item")["holders"], "field_name"))

    def test_an_internal_array_counts_with_its_only_owner(self):
        heap = Snapshot()
        own, shared = heap.node("", 100, "array"), heap.node("", 1000, "array")
        first, second = (heap.edge(heap.top, name, heap.node("Array")) for name in "ab")
        for owner, name, array in (first, "properties", own), (first, "x", shared), (second, "x", shared):
            heap.edge(owner, name, array, "internal")
        self.assertEqual(self.rows(heap, "SELECT self_size FROM heap_graph_object WHERE id > 1"),
                         [(0,), (1000,), (108,), (8,)])

    def test_a_backing_store_does_not_hold_what_its_owner_has_lost(self):
        heap = Snapshot()
        item, store = heap.node("Item"), heap.node("system / PropertyArray", 24, "hidden")
        heap.edge(store, 0, item, "hidden")
        owner = heap.edge(heap.top, "owner", heap.node("Owner", item=item))
        heap.edge(owner, "properties", store, "internal")
        self.assertEqual(self.freed(heap, "Item", "Owner.item"), 1)
        self.assertEqual(pick(self.heap("show", "heap", "Item")["referrers"], "name"), ["Owner.item"])

    def test_what_no_root_reaches_is_alive_too(self):
        heap = Snapshot()
        orphan = heap.node("Orphan", child=heap.node("Child"))
        ring = heap.node("Ring")
        heap.edge(heap.edge(ring, "next", heap.node("Ring")), "next", ring)
        self.assertEqual(self.retained(heap, orphan, ring), [16, 8])
        self.assertEqual(self.path(heap, "Child"), "root: no known holder -> Orphan.child -> Child")

    def test_a_path_goes_by_the_stack_only_if_it_must(self):
        heap = Snapshot()
        item, local = heap.node("Item"), heap.node("Local")
        stack, handles = (heap.edge(heap.root, 2, heap.node(name, 0, "synthetic"), "element")
                          for name in ("(Stack roots)", "(Global handles)"))
        heap.edge(stack, 1, item, "element")
        heap.edge(stack, 2, local, "element")
        heap.edge(handles, 1, heap.node("Server", item=item), "element")
        self.assertTrue(self.path(heap, item).endswith("(Global handles) -> Server.item -> Item"))
        self.assertTrue(self.path(heap, local).endswith("(Stack roots) -> Local"))

    def test_the_compilers_handles_hold_only_what_nothing_else_does(self):
        heap = Snapshot()
        item, lone = heap.node("Item"), heap.node("Item")
        heap.edge(heap.top, "item", item)
        handles = heap.edge(heap.root, 2, heap.node("(Handle scope)", 0, "synthetic"), "element")
        heap.edge(handles, "1", item, "internal")
        heap.edge(handles, "2", lone, "internal")
        others = heap.edge(heap.root, 3, heap.node("(Strong roots)", 0, "synthetic"), "element")
        heap.edge(others, "4 / IdentityMapBase", item, "internal")
        self.assertEqual(self.freed(heap, "Item", "global.item"), 1)

    def test_many_edges_to_one_node_find_its_dominator(self):
        for count, holders in (5, 1), (100, 1), (100, 2), (20000, 2):
            heap = Snapshot()
            shape = heap.node("system / Map", 72, "object shape")
            lists = [heap.edge(heap.top, name, heap.node("Array")) for name in "ab"[:holders]]
            for index in range(count):
                item = heap.edge(lists[-(index == count - 1)], index, heap.node("Item"), "element")
                heap.edge(item, "map", shape, "internal")
            self.assertEqual(
                self.rows(heap, f"SELECT dominator_id FROM heap_graph_retained_object WHERE id = {shape}"),
                [(lists[0] if holders == 1 else heap.top,)])


class Names(SnapshotTest):
    def test_paths_read_as_javascript(self):
        start = "root: the global object -> global.app -> "
        for target, path in [
            ("app.items[1]", start + "App.items[] -> Item"),
            ("Note", start + "App.key -> Key.<WeakMap value> -> Note"),
            ("Map[0]", "root: a top-level variable -> (module main.js).cache{} -> Item"),
            ("Detached Text", start + "App.view -> Detached <div> -> Detached Text"),
        ]:
            self.assertEqual(self.path(sample(), target), path)

    def test_entries_lack_only_small_numbers(self):
        entries = "SELECT position, key, e.value FROM heap_graph_find('{}'), heap_graph_entries(object_id) e"
        self.assertEqual(self.rows(sample(), entries.format("Map")),
                         [(0, "a", "Item"), (1, None, "café \U0001f600\n")])
        self.assertEqual(self.rows(sample(), entries.format("Array")), [(0, None, None), (1, None, "Item")])
        self.assertEqual(self.rows(sample(), entries.format("WeakMap")), [(0, "Key", "Note")])

    def test_an_instances_property_is_a_field_if_the_code_has_its_words(self):
        heap = Snapshot()
        constants = heap.edge(heap.top, "code", heap.node("(constant pool)", 8, "code"))
        for index, text in enumerate(["sha256", "MAX_RETRIES", "isPending"]):
            heap.edge(constants, str(index), heap.string(text), "internal")
        owner = heap.edge(heap.top, "owner", heap.node("Owner"))
        for name in "sha256", "_pendingRetries", "alice", "pending7", "isIsIsIsIs":
            heap.string(name)
            for edge in name, f"get {name}", f"<symbol {name}>":
                heap.edge(owner, edge, heap.node("Item"))
        named = self.rows(heap, f"SELECT field_name FROM heap_graph_reference WHERE owner_id = {owner}")
        self.assertEqual([name for name, in named],
                         [form.format(name) for name in ("sha256", "_pendingRetries")
                          for form in ("Owner.{}", "Owner.get {}", "Owner.Symbol({})")] + [None] * 9)
        self.assertRegex(self.path(heap, "owner.alice"), r"global.owner -> \(?Owner\)?{} -> Item$")

    def test_locations_get_their_script_from_a_function(self):
        heap = Snapshot()
        function, shared, item = heap.node("Item", 8, "closure"), heap.node("", 8, "code"), heap.node("Item")
        script = heap.node("system / Script / https://example.com/app.js?token=hush", 8, "code")
        heap.edge(heap.edge(function, "shared", shared, "internal"), "script", script, "internal")
        document = heap.document()
        document["snapshot"]["meta"]["location_fields"] = "script_id object_index future line column".split()
        nameless, outside = [6, 7, 0, 1, 1], [5, 7000, 0, 1, 1]
        document["locations"] = [5, item * 7, 0, 2, 40, 5, function * 7, 0, 2, 9, *nameless, *outside]
        self.assertEqual(self.rows(encoded(document), "SELECT id, script, line_number, column_number "
                                                      "FROM heap_graph_v8_node WHERE line_number"),
                         [(function, "https://example.com/app.js", 3, 10),
                          (item, "https://example.com/app.js", 3, 41)])

    def test_escapes_are_undone(self):
        heap = Snapshot()
        for name, text in enumerate(['"\\/\b\f\n\r\t\0', "\ud83d.", "\ude00\ud83d\\u0041", ""]):
            heap.edge(heap.top, name, heap.string(text), "element")
        self.assertEqual(self.rows(heap, "SELECT value_string FROM heap_graph_object_data"),
                         [('"\\/\b\f\n\r\t\0',), ("\ufffd.",), ("\ufffd\ufffd\\u0041",), ("",)])

    def test_a_string_that_is_made_of_itself_ends(self):
        heap = Snapshot()
        ring = heap.edge(heap.top, "ring", heap.node("", 32, "concatenated string"))
        heap.edge(ring, "first", heap.edge(ring, "second", ring, "internal"), "internal")
        self.assertEqual(self.rows(heap, f"SELECT heap_graph_display({ring})"), [("…",)])

    def test_a_file_that_was_loaded_twice_shows_what_holds_it(self):
        heap = Snapshot()
        script = heap.node("plugin.js", 8, "code")
        for name in "ab":
            function = heap.edge(heap.top, name, heap.node("run", 8, "closure"))
            heap.edge(heap.edge(function, "shared", heap.node("", 8, "code"), "internal"), "script", script,
                      "internal")
            scope = heap.edge(function, "context", heap.node("system / Context"), "internal")
            item = heap.edge(scope, "state", heap.node("Item"), "context")
        self.assertEqual(self.path(heap, item), "root: the global object -> global.b -> run().state -> Item")

    def test_what_a_snapshot_lacks_is_refused_in_a_line(self):
        self.write("heap", bytes(sample()))
        self.assert_refused(["threads", "heap"], "only an HPROF dump has threads")
        self.assert_refused(["top", "heap", "--by", "classloader"], "which loader")
        self.assert_refused(["redact", "heap", "-o", "out"], "only an HPROF dump can be redacted")
        self.assert_refused(["show", "heap", "@2"], "no object @2")


class Damage(SnapshotTest):
    def damage(self, data):
        done = self.heapsql(self.write("heap", data), "--strict", "--format", "ndjson", "-Q",
                            "SELECT name, (SELECT count(*) FROM heap_graph_object) FROM trace_damage")
        self.assertEqual(done.returncode, 3, done.stderr)
        self.assertEqual(self.heapsql("report", "heap").returncode, 0)
        self.assertEqual(self.heapsql("check", "heap", "--max-size", "1G").returncode, 3)
        return ndjson_rows(done.stdout)

    def test_a_cut_file_keeps_its_whole_nodes(self):
        data, count = bytes(sample()), len(sample().nodes)
        first_node = data.index(b'"nodes":[') + len(b'"nodes":[9,1,1,0,1,0,0,')
        self.assertEqual(self.damage(data[:first_node + 4]), [("truncated_input", 1)])
        for end in data.index(b'"edges"'), data.index(b'"edges"') + 30, data.index(b"Item"), -1:
            self.assertEqual(self.damage(data[:end]), [("truncated_input", count)])
        for end in 20, first_node - 1:
            self.assert_refused(["report", self.write("heap", data[:end])], "ends before its first node")

    def test_malformed_json_ends_the_reading(self):
        data = bytes(sample()).replace(b'"edges":[5,', b'"edges":[5,,')
        self.assertEqual(self.damage(data), [("damaged_input", len(sample().nodes))])

    def test_numbers_that_do_not_fit_are_counted(self):
        for key, place, value in [("edges", 2, 8), ("edges", 2, 7 << 40), ("edges", 0, 99), ("edges", 1, 999),
                                  ("nodes", 0, 99), ("nodes", 1, 999), ("nodes", 3, -1), ("nodes", 3, 0.5),
                                  ("nodes", 3, 10 ** 30), ("nodes", 4, 1 << 31), ("nodes", 4, 0),
                                  ("nodes", 3, None), ("strings", 3, 7)]:
            with self.subTest(key=key, place=place, value=value):
                document = sample().document()
                document[key][place] = value
                self.assertEqual(self.damage(encoded(document)),
                                 [("heap_graph_malformed_packet", len(sample().nodes))])

    def test_a_file_without_a_layout_or_nodes_is_refused(self):
        document = sample().document()
        self.assert_refused(["report", self.write("heap", encoded(document | {"nodes": []}))], "has no nodes")
        document["snapshot"]["meta"]["node_fields"] = ["type", "name"]
        self.assert_refused(["report", self.write("heap", encoded(document))], "describing its nodes")

    def test_a_refused_member_leaves_no_rows(self):
        empty = encoded(sample().document() | {"nodes": []})
        done = self.heapsql(self.write("both", zip_of({"a": empty, "b": bytes(sample())})), "--format",
                            "ndjson", "-Q", EVERYTHING)
        self.assertEqual(ndjson_rows(done.stdout), self.rows(sample(), EVERYTHING))

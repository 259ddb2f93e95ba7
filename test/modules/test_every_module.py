"""Each module, included alone, gives rows from all that it defines. test/diff_tests checks their values."""
from support import ScratchTest, data_text, encode_trace, ndjson_rows
from support.modules import definitions, module_texts

# What the gallery lacks: CPU samples, memory counters and a weak reference.
MORE = """
packet { trusted_packet_sequence_id: 1 timestamp: 10 perf_sample { cpu: 3 pid: 2 tid: 2 callstack_iid: 1 } }
packet { timestamp: 10 process_stats { processes { pid: 4242 rss_anon_kb: 4 rss_file_kb: 1 } } }
packet { timestamp: 20 process_stats { processes { pid: 4242 rss_anon_kb: 8 } } }
packet { timestamp: 30 heap_graph { pid: 2 roots { root_type: ROOT_JNI_GLOBAL object_ids: 1 }
  objects { id: 1 type_id: 1 reference_object_id: 2 } objects { id: 2 type_id: 2 }
  types { id: 1 class_name: "Weak" kind: KIND_WEAK_REFERENCE reference_field_id: 1 }
  types { id: 2 class_name: "Box" } field_names { iid: 1 str: "java.lang.ref.Reference.referent" } } }"""

GRAPH = """(SELECT parent_id AS source_node_id, id AS dest_node_id, 1 AS edge_weight
  FROM stack_profile_callsite WHERE parent_id NOT NULL)"""
ROOTS = """(SELECT id, id AS node_id, id AS root_node_id, 2 AS root_target_weight
  FROM stack_profile_callsite WHERE parent_id IS NULL)"""
TREE = """(SELECT id, parent_id, id AS node_id, parent_id AS node_parent_id, id AS sort_key,
  depth % 2 AS group_key, 1 AS self_count FROM stack_profile_callsite)"""
SAMPLES = """(SELECT callsite_id, size, count, size AS alloc_size, count AS alloc_count, size AS value
  FROM heap_profile_allocation)"""
STEPS = f"{GRAPH}, (SELECT id, 0 AS steps FROM {ROOTS}), (steps), (SELECT id, steps + 1 AS steps FROM $table)"
MACRO_ARGUMENTS = {
    "_android_heap_profile_callstacks_for_allocations": SAMPLES,
    "_callstacks_for_callsites": SAMPLES,
    "_callstacks_for_callsites_weighted": SAMPLES,
    "_callstacks_for_stack_profile_samples": SAMPLES,
    "_callstacks_self_to_cumulative": TREE,
    "_graph_aggregating_scan": STEPS,
    "_graph_scan": STEPS,
    "_tree_reachable_ancestors_or_self": f"{TREE}, {ROOTS}",
    "android_heap_graph_class_find_descendants": "(SELECT id FROM heap_graph_class)",
    "counter_leading_intervals": "counter",
    "graph_dominator_tree": f"{GRAPH}, (SELECT min(id) FROM {ROOTS})",
    "graph_next_sibling": TREE,
    "graph_reachable_bfs": f"{GRAPH}, {ROOTS}",
    "graph_reachable_dfs": f"{GRAPH}, {ROOTS}",
    "graph_reachable_weight_bounded_dfs": f"{GRAPH}, {ROOTS}, 1",
    "tree_structural_partition_by_group": TREE,
}
FUNCTION_ARGUMENTS = {"LONG": "2"}


def is_covered(module):
    """heapsql's own modules are tested with the reports that they serve."""
    return not module.startswith("heapsql.")


class EveryModule(ScratchTest):
    def setUp(self):
        super().setUp()
        self.write("trace", encode_trace(data_text("three_stacks.textproto"),
                                         data_text("gallery_app.textproto"), MORE))
        self.write("no_heap", encode_trace("packet { timestamp: 10 process_tree { processes { pid: 2 } } }"))

    def rows(self, module, sql, trace="trace"):
        return ndjson_rows(self.output(trace, "--strict", "--format", "ndjson", "-Q",
                                       f"INCLUDE PERFETTO MODULE {module}; {sql}"))

    def of_kind(self, *kinds):
        found = [one for one in definitions() if one.kind in kinds and is_covered(one.module)]
        self.assertTrue(found)
        return found

    def assert_values(self, module, sql):
        self.assertTrue([value for row in self.rows(module, sql) for value in row if value is not None])

    def test_each_module_can_be_included(self):
        for module in filter(is_covered, module_texts()):
            with self.subTest(module):
                self.assertEqual(self.rows(module, "SELECT 1"), [(1,)])

    def test_the_text_shows_each_view_and_table_that_an_include_makes(self):
        made = """SELECT name FROM pragma_table_list
                  WHERE name NOT GLOB '__heapsql_*' AND name NOT GLOB 'sqlite_*'"""
        includes = "".join(f"INCLUDE PERFETTO MODULE {key};" for key in filter(is_covered, module_texts()))
        before, after = (set(self.rows("time.conversion", sql)) for sql in (made, includes + made))
        self.assertEqual(after - before, {(one.name,) for one in self.of_kind("view", "table")})

    def test_each_view_and_table_has_rows_only_if_there_is_data(self):
        for module, _, name, _ in self.of_kind("view", "table"):
            with self.subTest(name):
                self.assert_values(module, f"SELECT * FROM {name}")
                self.assertEqual(self.rows(module, f"SELECT * FROM {name}", "no_heap"), [])

    def test_each_function_gives_a_value(self):
        for module, _, name, types in self.of_kind("function"):
            with self.subTest(name):
                arguments = ", ".join(FUNCTION_ARGUMENTS[kind] for kind in types)
                self.assert_values(module, f"SELECT {name}({arguments})")

    def test_each_macro_gives_rows(self):
        macros = self.of_kind("macro")
        self.assertCountEqual([macro.name for macro in macros], MACRO_ARGUMENTS)
        for module, _, name, _ in macros:
            with self.subTest(name):
                self.assert_values(module, f"SELECT * FROM {name}!({MACRO_ARGUMENTS[name]})")

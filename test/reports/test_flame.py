"""What the explorer asks of the library, against simple models: flame graphs, pages and one cut."""
import random
from collections import Counter

from support import ndjson_rows
from support.dumps import BYTE, OBJECT, Dump
from support.reporting import ReportTest, graph, profile

MODULE = "INCLUDE PERFETTO MODULE heapsql.flame_changes;"


def random_stacks(seed):
    """No name repeats at once, since that would count as one frame."""
    rng = random.Random(seed)
    stacks = Counter()
    for _ in range(150):
        frames = [
            rng.choice(["ab", "Ac", "d"] if depth % 2 else ["e", "fa", "g"])
            for depth in range(rng.randint(1, 6))]
        stacks[tuple(frames)] += rng.choice([1, 3, 20, 200])
    return stacks


def below(stacks, start, is_bottom_up, keep=lambda stack: True):
    return sum(size for stack, size in stacks.items()
               if (stack[::-1] if is_bottom_up else stack)[:len(start)] == start and keep(stack))


class SqlTest(ReportTest):
    def rows(self, sql, *flags):
        return ndjson_rows(self.output("trace", *flags, "--format", "ndjson", "-Q", MODULE + sql))

    def nodes(self, source, columns, *flags):
        """By the names that lead to each."""
        paths, nodes = {}, {}
        for hash, parent, name, *rest in self.rows(f"SELECT hash, parent_hash, name, {columns} FROM {source}",
                                                   *flags):
            paths[hash] = (*paths[parent], name) if parent else ()
            nodes[paths[hash]] = rest
        return nodes


class Flame(SqlTest):
    def collapsed(self, stacks, name="trace"):
        self.write(name, "".join(f"{';'.join(stack)} {size}\n" for stack, size in stacks.items()).encode())

    def test_each_node_has_the_bytes_of_its_stacks_at_any_zoom(self):
        stacks = random_stacks(1)
        self.collapsed(stacks)
        for is_bottom_up in False, True:
            source = f"heap_flame(1, 'unreleased', NULL, FALSE, {is_bottom_up}, {{}}, 'A', {{}})"
            whole = self.nodes(source.format("NULL", "NULL"), "hash")
            deep = max(whole, key=len)
            for focus, most in ((), 10), ((), 40), (deep[:2], 5), (deep, 5):
                nodes = self.nodes(source.format(f"'{whole[focus][0]}'", most),
                                   "size, self_size, pruned_size, pruned_count, matched_size")
                inside = [path for path in nodes if path[:len(focus)] == focus]
                self.assertEqual(set(nodes) - set(inside), {focus[:depth] for depth in range(len(focus))})
                self.assertIn(len(inside), range(1, most + 2))
                for path, (size, own, pruned, pruned_count, matched) in nodes.items():
                    left_out = [
                        other for other in whole if other[:-1] == path and other not in nodes and other]
                    self.assertEqual([size, own, pruned, pruned_count, matched], [
                        below(stacks, path, is_bottom_up), stacks[path[::-1] if is_bottom_up else path],
                        sum(below(stacks, other, is_bottom_up) for other in left_out),
                        len(left_out),
                        below(stacks, path, is_bottom_up, lambda stack: "a" in "".join(stack).lower())])
                    smallest = min(nodes[other][0] for other in inside)
                    self.assertTrue(
                        path not in inside
                        or all(below(stacks, other, is_bottom_up) <= smallest for other in left_out))

    def test_a_limit_of_0_gives_all_children_and_no_more(self):
        self.collapsed({("a", "b", "c"): 10 ** 6, ("a", "d"): 1, ("e",): 5})
        source = "heap_flame(1, 'unreleased', NULL, FALSE, FALSE, {}, NULL, 0)"
        top = self.nodes(source.format("NULL"), "hash")
        self.assertEqual(set(top), {(), ("a",), ("e",)})
        self.assertEqual(self.nodes(source.format(f"'{top['a', ][0]}'"), "pruned_size"),
                         {(): [5], ("a",): [0], ("a", "b"): [10 ** 6], ("a", "d"): [0]})

    def test_a_comparison_has_both_sizes_of_what_is_large_on_either_side(self):
        after, before = random_stacks(2), random_stacks(3)
        self.collapsed(after)
        self.collapsed(before, "earlier")
        arguments = "1, 'unreleased', NULL, FALSE, FALSE, NULL, NULL, 15)"
        nodes = self.nodes(f"heap_flame_changes(1, {arguments}", "size, before_size, growth",
                           "--attach=before=earlier")
        large = [self.nodes(f"{name}({arguments}", "size", "--attach=before=earlier")
                 for name in ("heap_flame", "before_heap_flame")]
        self.assertEqual(set(nodes), {*large[0], *large[1]})
        for path, sizes in nodes.items():
            size, before_size = below(after, path, False), below(before, path, False)
            self.assertEqual(sizes, [size, before_size, size - before_size])

    def test_the_measures_of_a_profile(self):
        self.trace(profile({"m;a;malloc": 30}, {"m;a;malloc": 10}))
        for measure, size in ("unreleased", 10), ("total", 30):
            nodes = self.nodes(f"heap_flame(2, '{measure}', NULL, FALSE, TRUE, NULL, NULL, 9)", "size")
            self.assertEqual(nodes, {(): [size], ("a",): [size], ("a", "m"): [size]})

    def test_the_measures_of_a_heap_dump(self):
        garbage = "objects { id: 9 type_id: 3 self_size: 7 }"
        self.trace(graph({"items": ("Item", 3, 100)}).replace("roots {", garbage + " roots {"))
        source = "heap_flame(1, '{}', NULL, FALSE, {}, NULL, 'ITEMS', 1000)"
        down = ("class app.Main", "items: java.lang.Object[]", "Item")
        for measure in "unreleased", "retained":
            nodes = self.nodes(source.format(measure, False), "size, self_count, matched_size")
            self.assertEqual((nodes[()], nodes[down]), ([300, 0, 300], [300, 3, 300]))
        nodes = self.nodes(source.format("total", True), "size")
        self.assertEqual((nodes[("Item",)], nodes["Item", "(garbage)"]), ([307], [7]))
        self.assertEqual(nodes["Item", "java.lang.Object[]", "static app.Main.items"], [300])

    def test_a_focus_that_is_unknown_or_no_hash(self):
        self.collapsed({("a",): 5})
        source = "heap_flame(1, 'unreleased', NULL, FALSE, FALSE, {}, NULL, 9)"
        self.assertEqual(self.nodes(source.format("'f0'"), "pruned_size"), {(): [5]})
        for focus in "'xyz'", "''", "'00000000000000001'":
            self.assertIn("by its hash, in hex",
                          self.refusal("trace", "-Q", f"{MODULE} SELECT * FROM {source.format(focus)}"))


class Objects(SqlTest):
    DUMP = "(SELECT upid FROM heap_graph), (SELECT ts FROM heap_graph)"
    RANKED = "SELECT retained_size FROM heap_graph_retained_object WHERE depth > 0 AND {} ORDER BY 1 DESC"

    def setUp(self):
        super().setUp()
        rng, dump = random.Random(4), Dump()
        base = dump.add_class("java/lang/Object")
        # Two loaders have a class of this name.
        classes = [
            dump.add_class(name, dict.fromkeys("abc", OBJECT), superclass=base)
            for name in ("Node", "Node", "Other")]
        ids = [dump.new_id() for _ in range(200)]
        for id in ids:
            dump.instance(rng.choice(classes), rng.choice(ids), rng.choice([0, rng.choice(ids)]),
                          dump.array(BYTE, bytes(rng.randrange(99))), id=id)
        for id in ids[:6]:
            dump.root(id)
        self.write("trace", bytes(dump))

    def page(self, source):
        return self.rows(f"""SELECT position, object_count, retained_size FROM {source} AS page
                             CROSS JOIN heap_graph_retained_object ON id = object_id""")

    def test_pages_of_instances_and_of_children(self):
        parent, = self.rows(
            "SELECT dominator_id FROM heap_graph_retained_object WHERE class_name = 'Node' AND depth > 1 "
            "GROUP BY 1 ORDER BY count(*) DESC LIMIT 1")[0]
        for source, condition in (
                (f"heap_graph_instance_page({self.DUMP}", "1"),
                (f"heap_graph_dominated_page({self.DUMP}, NULL", "depth = 1"),
                (f"heap_graph_dominated_page({self.DUMP}, {parent}", f"dominator_id = {parent}")):
            sizes = self.rows(self.RANKED.format(f"class_name = 'Node' AND {condition}"))
            expected = [(position, len(sizes), size) for position, (size,) in enumerate(sizes)]
            self.assertGreater(len(expected), 1)
            for page, rows in (("0, NULL", expected), ("-3, -1", expected), ("1, 4", expected[1:5]),
                               ("999, 4", []), ("0, 0", [])):
                self.assertEqual(self.page(f"{source}, 'Node', {page})"), rows)
            self.assertEqual(self.page(f"{source}, 'Nod', 0, 9)"), [])

    def test_what_clearing_one_reference_frees(self):
        references = self.rows(
            "SELECT id, owner_id, owned_id FROM heap_graph_reference WHERE owned_id NOT NULL")
        sizes = dict(self.rows("SELECT id, self_size FROM heap_graph_object"))
        roots = [id for id, in self.rows("SELECT id FROM heap_graph_object WHERE root_type NOT NULL")]

        def reached(without):
            found = set(roots)
            while more := {owned
                           for id, owner, owned in references if owner in found and id != without} - found:
                found |= more
            return found

        alive = reached(None)
        freed = [alive - reached(id) for id, _, _ in references]
        self.assertGreater(max(map(len, freed)), 2)
        self.assertEqual(
            self.rows("""SELECT freed_count, freed_size FROM heap_graph_reference
                         CROSS JOIN heap_graph_without_reference(id)"""),
            [(len(objects), sum(map(sizes.get, objects))) for objects in freed])
        self.assertEqual(
            self.rows("SELECT * FROM (VALUES (-1), (1e9), (NULL)), heap_graph_without_reference(column1)"),
            [])

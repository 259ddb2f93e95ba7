"""why's holders, --without, fields and fingerprints; and the dominator tree to walk."""
from support.dumps import BYTE, JAVA_FRAME, THREAD_OBJECT
from support.reporting import pick, profile
from test_holders import Heap, HeapTest

LOAD = 1000


def session(heap, kind, data=None):
    return heap.instance(kind, data or heap.array(BYTE, bytes(LOAD)))


class TwoHolders(HeapTest):
    """A session is in a static array, and in a listener that another static field has."""

    def setUp(self):
        super().setUp()
        heap = Heap()
        held = session(heap, heap.define("app.Session", "data"))
        listener = heap.instance(heap.define("app.Listener", "session"), held)
        heap.define("app.Unused", "never")
        heap.hold("app.Cache", ALL=heap.all_of([held]), NONE=0).hold("app.Bus", last=heap.all_of([listener]))
        self.load(heap)
        self.size = self.heap("why", "trace", "Session")["retained_size"]

    def without(self, *names):
        return self.heap("why", "trace", "Session", *(word for name in names for word in ("--without", name)))

    def test_both_are_named(self):
        answer = self.heap("why", "trace", "Session")
        self.assertEqual(answer["other_path_count"], 1)
        self.assertIn("not the only one", answer["held"])
        self.assertCountEqual(pick(answer["holders"], "level", "name"), [
            (0, "static app.Cache.ALL"), (0, "app.Listener.session"), (1, "static app.Bus.last")])
        self.assertIn("  static app.Bus.last\n", self.output("why", "trace", "Session"))

    def test_one_holder_needs_no_list(self):
        answer = self.heap("why", "trace", "Listener")
        self.assertEqual((answer["other_path_count"], answer["held"], answer.get("holders")), (0, None, None))

    def test_without_either_one_frees_nothing(self):
        for name, rest in [("Cache.ALL", ["app.Listener.session", "app.Bus.last"]),
                           ("static app.Bus.last[]", ["app.Cache.ALL"]), ("Listener", ["app.Cache.ALL"]),
                           ("session", ["app.Cache.ALL"])]:
            with self.subTest(name):
                answer = self.without(name)
                self.assertEqual(pick([answer], "freed_size", "kept_size", "kept_count"), [(0, self.size, 1)])
                self.assertIn("nothing of that would be freed", answer["held"])
                self.assertEqual(pick(answer["holders"], "field_name"), rest)

    def test_without_both_frees_all(self):
        answer = self.without("Cache.ALL", "Listener")
        self.assertGreater(self.size, LOAD)
        self.assertEqual(pick([answer], "freed_count", "freed_size", "holders"), [(1, self.size, [])])
        self.assertEqual(answer["all_freed_size"],
                         self.size + 8 + self.heap("why", "trace", "Cache.ALL")["retained_size"])

    def test_without_a_field_of_the_object_frees_a_part(self):
        answer = self.without("Session.data")
        self.assertEqual((answer["freed_size"], answer["kept_size"]), (self.size - 8, 8))

    def test_a_field_or_a_fingerprint_stands_for_its_objects(self):
        by_class = self.heap("why", "trace", "Session")
        for target in "Listener.session", by_class["paths"][0]["fingerprint"]:
            answer = self.heap("why", "trace", target)
            for key in "instance_count", "retained_size", "paths", "holders":
                self.assertEqual(answer[key], by_class[key], (target, key))
        self.assertEqual(self.heap("why", "trace", "Cache.NONE")["instance_count"], 0)

    def test_an_object_may_be_named_as_for_show(self):
        shown = self.heap("show", "trace", "Bus.last[0].session")
        self.assertEqual(self.heap("why", "trace", "Bus.last[0].session")["holders"],
                         self.heap("why", "trace", str(shown["object_id"]))["holders"])
        self.assertIn("matches 'Bus.last[7]'", self.refusal("why", "trace", "Bus.last[7]"))

    def test_the_sql_gives_the_same_holders(self):
        sql = self.output("why", "trace", "Session", "--without", "Listener", "--show-sql")
        self.write("why.sql", sql.encode())
        self.assertIn("static app.Cache.ALL", self.output("trace", "-q", "why.sql"))

    def test_mistakes_get_one_line(self):
        self.trace(profile({"main;grow": 5}), name="profile")
        for words, cause in [(["why", "trace", "Session", "--without", "Cache.AL"], "matches 'Cache.AL'"),
                             (["why", "trace", "0123456789012345"], "has the fingerprint"),
                             (["why", "profile", "grow", "--without", "a.b"], "is for a Java heap dump"),
                             (["dominators", "trace", "999999"], "no object 999999"),
                             (["dominators", "trace", "Cache.NONE"], "holds nothing"),
                             (["dominators", "trace", "--depth", "0"], "from 1 to 100"),
                             (["top", "trace", "--by", "object", "--total"], "--total only goes with")]:
            with self.subTest(words):
                message = self.refusal(*words)
                self.assertIn(cause, message)
                self.assertEqual(message.count("\n"), 1)
        self.assertIn("no Java heap dump", self.refusal("dominators", "profile"))


class Groups(HeapTest):
    def test_what_instances_share_is_theirs_together(self):
        heap = Heap()
        kind, data = heap.define("app.Session", "data"), heap.array(BYTE, bytes(LOAD))
        self.load(heap.hold(first=session(heap, kind, data), second=session(heap, kind, data)))
        self.assertEqual(self.heap("why", "trace", "Session")["retained_size"],
                         2 * 8 + self.heap("why", "trace", "byte[]")["retained_size"])

    def test_a_root_is_a_holder_but_a_soft_reference_or_garbage_is_none(self):
        heap = Heap()
        held = heap.root(session(heap, heap.define("app.Session", "data")), 1, 0, tag=JAVA_FRAME)
        heap.instance(heap.define("app.Dead", "session"), held)
        self.load(heap.hold(strong=held, soft=heap.soft(held)))
        holders = self.heap("why", "trace", "Session")["holders"]
        self.assertCountEqual(pick(holders, "field_name", "root_type"),
                              [("app.Main.strong", None), (None, "JAVA_FRAME")])

    def test_a_thread_is_named_by_its_field_and_ends_the_search(self):
        heap = Heap()
        held = session(heap, heap.define("app.Session", "data"))
        thread = heap.root(heap.instance(heap.define("java.lang.Thread", "target"), held), 1, 0,
                           tag=THREAD_OBJECT)
        self.load(heap.hold(session=held, thread=thread))
        holders = self.heap("why", "trace", "Session")["holders"]
        self.assertCountEqual(pick(holders, "field_name", "root_type"),
                              [("app.Main.session", None), ("java.lang.Thread.target", None),
                               (None, "THREAD_OBJECT")])
        self.assertIn("app.Main.thread", pick(self.heap("why", "trace", "Thread")["holders"], "field_name"))

    def test_a_field_may_go_by_a_class_that_inherits_it_as_in_a_path(self):
        heap = Heap()
        middle = heap.define("app.Middle", "held", superclass=heap.define("app.Base", "held"))
        kind, heir = heap.define("app.Session", "data"), heap.define("app.Heir", superclass=middle)
        self.load(heap.hold(heir=heap.instance(heir, session(heap, kind), session(heap, kind))))
        for name in "Heir.held", "app.Heir.held[]":
            answer = self.heap("why", "trace", "Session", "--without", name)
            self.assertRegex(answer["held"], "^Without app.Middle.held, 1 instance and")
            self.assertRegex(self.heap("why", "trace", name)["answer"], "^app.Middle.held refers to 1 ")
        self.assertIn("matches 'Heir.hel'", self.refusal("why", "trace", "Session", "--without", "Heir.hel"))

    def test_a_long_list_is_one_step_and_a_large_group_is_sampled(self):
        heap = Heap()
        kind = heap.define("app.Item")
        items = [heap.instance(kind) for _ in range(3000)]
        nodes = heap.chain([heap.define("app.Node", "prev", "next", "item")], items)
        self.load(heap.hold(head=nodes[0], pinned=items[1501]))
        for limit, is_partial in ("5", 1), ("all", 0):
            holders = self.heap("why", "trace", "Item", "-n", limit)["holders"]
            self.assertLessEqual({"app.Node.item", "app.Main.head", "app.Main.pinned"},
                                 set(pick(holders, "field_name")))
            self.assertLess(len(holders), 7)
            self.assertEqual(holders[0]["is_partial"], is_partial)

    def test_a_fingerprint_of_a_stack(self):
        self.trace(profile({"main;grow": 5, "main;other": 9}))
        stacks = self.heap("why", "trace", "grow")["stacks"]
        self.assertEqual(self.heap("why", "trace", stacks[0]["fingerprint"])["stacks"], stacks)


class Dominators(HeapTest):
    def setUp(self):
        super().setUp()
        heap = Heap()
        kind = heap.define("app.Session", "data")
        others = [heap.instance(heap.define(name)) for name in ("app.A", "app.B")]
        self.load(heap.hold(all=heap.all_of([session(heap, kind), session(heap, kind), *others])))

    def test_children_are_grouped_by_class_to_a_depth(self):
        rows = self.heap("dominators", "trace", "Main.all", "-n", "1")["rows"]
        self.assertEqual(pick(rows, "level", "name", "count"),
                         [(0, "app.Session", 2), (1, "byte[]", 2), (0, "(2 more classes)", 2)])
        self.assertEqual(pick(rows, "retained_size")[1:], [rows[0]["retained_size"] - 16, 16])
        self.assertEqual(pick(self.heap("dominators", "trace", "Main.all", "--depth", "1")["rows"], "level"),
                         [0, 0, 0])

    def test_a_chain_of_a_collections_nodes_is_one_row(self):
        heap = Heap()
        node = heap.define("java.util.HashMap$Node", "next", "value")
        kind = heap.define("app.Session", "data")

        def chain(length):
            return length and heap.instance(node, chain(length - 1), session(heap, kind))

        self.load(heap.hold(table=heap.all_of(map(chain, (1, 2, 4)))))
        nodes, sessions, data = self.heap("dominators", "trace", "Main.table")["rows"]
        self.assertEqual(pick([nodes, sessions, data], "level", "count"), [(0, 7), (1, 7), (2, 7)])
        self.assertEqual((nodes["self_size"], nodes["retained_size"]), (56, 56 + sessions["retained_size"]))

    def test_the_top_adds_up_to_the_heap(self):
        answer = self.heap("dominators", "trace")
        self.assertEqual(sum(row["retained_size"] for row in answer["rows"] if not row["level"]),
                         answer["size"])
        self.assertEqual(pick(answer["rows"], "name")[:3],
                         ["class app.Main", "java.lang.Object[]", "app.Session"])

    def test_top_by_object(self):
        def names(*flags):
            return pick(self.heap("top", "trace", "--by", "object", "-n", "3", *flags)["rows"], "name")
        self.assertEqual(names(), ["class app.Main", "java.lang.Object[]", "app.Session"])
        self.assertEqual(names("--sort", "size")[:2], ["byte[]", "byte[]"])

"""Who holds what in a Java heap: soft references, lists, lambdas, subclasses, the runtime, and waste."""
import struct

from support import PROJECT
from support.dumps import BOOLEAN, BYTE, JAVA_FRAME, OBJECT, THREAD_OBJECT, Dump
from support.reporting import ReportTest, graph, pick, profile
from test_real_leaks import RealTest

STICKY_CLASS = 0x05


class Heap(Dump):
    """An Android dump, in which an instance has 8 bytes, and `hold` makes the static fields of app.Main."""

    def __init__(self):
        super().__init__(android=True)
        self.base = self.add_class("java.lang.Object")
        self.array_class = self.define("java.lang.Object[]")
        reference = self.define("java.lang.ref.Reference", "referent")
        self.soft_class = self.define("java.lang.ref.SoftReference", superclass=reference)

    def define(self, name, *fields, superclass=None, size=8):
        return self.add_class(name, dict.fromkeys(fields, OBJECT), superclass=superclass or self.base,
                              size=size)

    def all_of(self, elements):
        return self.object_array(self.array_class, list(elements))

    def soft(self, referent):
        return self.instance(self.soft_class, referent)

    def chain(self, classes, values):
        """The nodes of a doubly linked list, whose classes have the fields prev, next and item."""
        ids = [self.new_id() for _ in values]
        around = [0, *ids, 0]
        for place, value in enumerate(values):
            self.instance(classes[place % len(classes)], around[place], around[place + 2], value,
                          id=ids[place])
        return ids

    def hold(self, owner="app.Main", **statics):
        statics = {name: (OBJECT, value) for name, value in statics.items()}
        self.root(self.add_class(owner, statics=statics, superclass=self.base), tag=STICKY_CLASS)
        return self


class HeapTest(ReportTest):
    def load(self, heap, name="trace"):
        return self.write(name, bytes(heap))

    def paths(self, name):
        return [(count, path.split(" -> ", 1)[1])
                for count, path in pick(self.heap("why", "trace", name)["paths"], "instance_count", "path")]

    def rows(self, sql):
        return self.output("trace", "-Q", sql).splitlines()[1:]


class Jvm(RealTest):
    commands = [["javac", "-d", ".", PROJECT / "test/reports/Holders.java"],
                ["java", "-cp", ".", "Holders", "heap.hprof"]]

    def test_each_collection_is_one_path(self):
        ends = {"Queued": "LinkedList.first -> java.util.LinkedList$Node.item",
                "Cached": "LinkedHashMap.head -> java.util.LinkedHashMap$Entry.value",
                "Sorted": "TreeMap.root -> java.util.TreeMap$Entry.value",
                "Recent": "Holders$Ring.head -> Holders$Link.value", "Captured": "Holders$$Lambda.arg$1"}
        for name, end in ends.items():
            paths = self.heap("why", "heap.hprof", f"Holders${name}")["paths"]
            self.assertEqual(pick(paths, "instance_count"), [300], name)
            self.assertIn(f"{end} -> Holders${name}", paths[0]["path"])

    def test_the_strong_holder_is_first_and_the_runtime_last(self):
        suspects = self.heap("report", "heap.hprof", "-n", "all")["suspects"]
        self.assertEqual(pick(suspects, "held_by", "instance_count")[0], ("Holders$Registry.open", 100))
        ranks = pick(suspects, "is_runtime", "is_soft")
        self.assertEqual(ranks, sorted(ranks))
        self.assertEqual([(s["held_by"], s["size"]) for s in suspects if s["is_soft"]],
                         [("static Holders.pages", 300 * 8016)])
        for suspect in suspects:
            is_program_s = "Holders" in suspect["path"] or "ThreadLocal" in suspect["path"]
            self.assertEqual(suspect["is_runtime"], not is_program_s, suspect["path"])

    def test_text_is_shown_only_on_request(self):
        for command in ["report", "-n", "all"], ["top", "--by", "stack"], ["why", "String"]:
            for form in "table", "markdown", "json", "csv", "ndjson":
                done = self.heapsql(command[0], "heap.hprof", *command[1:], "--format", form)
                self.assertEqual(done.returncode, 0)
                self.assertNotIn(b"swordfish", done.stdout + done.stderr)
        self.assertNotIn("swordfish", self.output("report", "heap.hprof", "--html", "-"))
        self.assertIn("String in static Holders.logins\n", self.output("report", "heap.hprof"))
        self.assertIn('Holders.logins, such as "swordfish',
                      self.output("report", "heap.hprof", "--show-values", "--wide"))


class Softness(HeapTest):
    def setUp(self):
        super().setUp()
        heap = Heap()
        item = heap.define("app.Item", size=1000)
        page = heap.define("app.Page", "item", size=100000)
        items = [heap.instance(item) for _ in range(10)]
        pages = [heap.instance(page, items[0]) for _ in range(10)]
        deep = heap.instance(heap.define("app.Registry", "open"), heap.all_of(items))
        self.load(heap.hold(registry=heap.instance(heap.define("app.Holder", "inner"), deep),
                            cache=heap.all_of(map(heap.soft, items + pages)), page=pages[0]))

    def test_a_strong_path_wins_over_a_shorter_soft_one(self):
        self.assertEqual(pick(self.heap("why", "trace", "Page")["paths"], "instance_count", "is_soft"),
                         [(1, 0), (9, 1)])
        self.assertEqual([(count, path.split(" -> ")[0]) for count, path in self.paths("Item")],
                         [(9, "static app.Main.registry"), (1, "static app.Main.page")])

    def test_soft_bytes_are_labelled_and_rank_last(self):
        suspects = self.heap("report", "trace")["suspects"]
        self.assertEqual(pick(suspects, "held_by", "is_soft"),
                         [("static app.Main.page", 0), ("app.Registry.open", 0),
                          ("static app.Main.cache", 1)])
        self.assertEqual(suspects[2]["size"], 900000)
        self.assertIn("Only soft references hold", suspects[2]["summary"])
        self.assertEqual(self.heap("why", "trace", "Page")["soft_size"], 900000)
        self.assertEqual(self.rows("SELECT sum(self_size) FROM heap_graph_path_tree WHERE is_soft"),
                         ["900000"])

    def test_perfetto_s_tables_follow_soft_references_like_others(self):
        self.assertEqual(self.rows("""
            INCLUDE PERFETTO MODULE android.memory.heap_graph.dominator_tree;
            SELECT max(root_distance), max(plain.depth), max(strong.depth), min(reachable)
            FROM heap_graph_object JOIN heap_graph_dominator_tree AS plain USING (id)
            JOIN heap_graph_retained_object AS strong USING (id) WHERE class_name = 'app.Item'"""),
                         ["3,2,5,1"])


class Structures(HeapTest):
    def test_two_lists_of_one_owner_are_two_paths(self):
        heap = Heap()
        node, item = heap.define("app.Node", "prev", "next", "item"), heap.define("app.Item")
        busy, idle, lone = (heap.chain([node], [heap.instance(item) for _ in range(n)]) for n in (500, 7, 1))
        self.load(heap.hold(busyTail=busy[-1], busyHead=busy[0], idleHead=idle[0], idleTail=idle[-1],
                            loneTail=lone[0], loneHead=lone[0]))
        self.assertEqual(self.paths("Item"),
                         [(count, f"static app.Main.{name}Head -> app.Node.item -> app.Item")
                          for count, name in ((500, "busy"), (7, "idle"), (1, "lone"))])
        self.assertEqual(self.heap("report", "trace")["suspects"][0]["held_by"], "static app.Main.busyHead")
        self.assertEqual(self.rows("SELECT DISTINCT holding_field FROM heap_graph_retained_object, "
                                   "heap_graph_object_path(id) WHERE class_name = 'app.Node' ORDER BY 1"),
                         [f'"static app.Main.{name}Head"' for name in ("busy", "idle", "lone")])

    def test_nodes_of_several_classes_add_a_path_each(self):
        heap = Heap()
        base, item = heap.define("app.Node", "prev", "next", "item"), heap.define("app.Item")
        classes = [heap.define(f"app.Node{n}", superclass=base) for n in range(7)]
        nodes = heap.chain(classes, [heap.instance(item) for _ in range(70)])
        self.load(heap.hold(first=nodes[0], last=nodes[-1]))
        self.assertEqual(pick(self.heap("why", "trace", "Item", "-n", "all")["paths"], "instance_count"),
                         [10] * 7)

    def test_the_branches_of_a_tree_of_two_colours(self):
        heap = Heap()
        colours = [heap.define(f"app.{name}", "left", "right", "item") for name in ("Red", "Black")]
        item = heap.define("app.Item")

        def tree(depth, colour):
            return depth and heap.instance(colours[colour], tree(depth - 1, 0), tree(depth - 1, 1),
                                           heap.instance(item))

        self.load(heap.hold(root=tree(8, 1)))
        self.assertEqual(self.paths("Item"), [(128, "static app.Main.root -> app.Black.item -> app.Item"),
                                              (127, "static app.Main.root -> app.Red.item -> app.Item")])

    def test_partners_are_no_list(self):
        heap = Heap()
        socket, ids = heap.define("app.Socket", "peer"), [heap.new_id(), heap.new_id()]
        self.load(heap.hold(client=heap.instance(socket, ids[1], id=ids[0]),
                            server=heap.instance(socket, ids[0], id=ids[1])))
        self.assertEqual(len(self.paths("Socket")), 2)


class Names(HeapTest):
    def lambdas(self, *names):
        """Each holds the one before it."""
        heap, last = Heap(), 0
        for name in names:
            last = heap.instance(heap.define(name, "arg$1", size=100), last)
        return heap.hold(callback=last)

    def test_hidden_classes_are_grouped_and_retain_each_byte_once(self):
        self.load(self.lambdas("App$$Lambda$14/0x0000000800066840", "App$$Lambda/0x00007f0a", "App$$Lambda$3",
                               "App$$Lambda+0x00007f0b", "App$$Lambda$2/1831932724", "Form$MH+0x0800",
                               "Form$MH+0x0900", "App$$Lambda$1st", "Box0x10"))
        rows = pick(self.heap("top", "trace")["rows"], "name", "count", "retained_size")
        self.assertEqual(rows[:4], [("App$$Lambda", 5, 500), ("Form$MH", 2, 700),
                                    ("App$$Lambda$1st", 1, 800), ("Box0x10", 1, 900)])
        self.assertEqual(self.heap("why", "trace", "App$$Lambda")["retained_size"], 500)
        self.assertEqual(pick(self.heap("why", "trace", "App$$Lambda$3")["paths"], "instance_count"), [1])
        self.assertEqual(self.rows("SELECT count(*) FROM heap_graph_class WHERE name = 'Form$MH+0x0800'"),
                         ["1"])

    def test_another_run_has_the_same_classes_and_paths(self):
        self.load(self.lambdas("Form$MH+0x0800", "App$$Lambda$1+0x0a"), "before")
        self.load(self.lambdas("Form$MH+0x0900", "App$$Lambda$7+0x0b"))
        growth = self.heap("diff", "before", "trace")
        self.assertEqual((growth["rows"], growth["new_paths"]), ([], []))

    def test_a_base_class_stands_for_its_subclasses(self):
        heap = Heap()
        screen = heap.define("app.Screen", "next")
        form = heap.define("app.Form", superclass=screen, size=100)
        login = heap.define("app.Login", superclass=form, size=1000)
        self.load(heap.hold(top=heap.instance(form, heap.instance(login, 0))))
        for name in "Screen", "app.Form":
            answer = self.heap("why", "trace", name)
            self.assertEqual((answer["instance_count"], answer["retained_size"]), (2, 1100))
            self.assertEqual(pick(answer["paths"], "class_name", "size"),
                             [("app.Form", 1100), ("app.Login", 1000)])
        self.assertEqual(self.heap("why", "trace", "Login")["instance_count"], 1)
        self.assertIn("static fields", self.heap("why", "trace", "Main")["answer"])

    def test_a_destroyed_object_inside_another_counts_once(self):
        heap = Heap()
        activity = heap.add_class("android.app.Activity", {"mDestroyed": BOOLEAN, "mParent": OBJECT},
                                  size=100)
        self.load(heap.hold(last=heap.instance(activity, True, heap.instance(activity, True, 0))))
        self.assertEqual(pick(self.heap("report", "trace")["destroyed"], "instance_count", "size"),
                         [(2, 200)])


class Runtime(HeapTest):
    def test_only_what_it_holds_for_itself_comes_last(self):
        heap = Heap()

        def block(size):
            return heap.array(BYTE, [size // 1000] * size)

        listener, worker = heap.define("app.Listener", "data"), heap.define("app.Worker")
        heap.hold("sun.util.Tables", all=block(9000))
        heap.hold("sun.util.Events", all=heap.all_of(heap.instance(listener, block(4000)) for _ in range(2)))
        heap.hold("java.io.DeleteOnExitHook", files=block(7000))
        heap.stack(5, [(worker, "run", "Worker.java", 1)])
        heap.root(heap.instance(worker), 1, 5, tag=THREAD_OBJECT)
        heap.root(heap.instance(heap.define("sun.nio.Buffer", "data"), block(6000)), 1, 0, tag=JAVA_FRAME)
        self.load(heap.hold(own=block(5000)))
        suspects = self.heap("report", "trace")["suspects"]
        self.assertEqual([(s["size"] // 1000, s["is_runtime"]) for s in suspects],
                         [(8, 0), (7, 0), (6, 0), (5, 0), (9, 1)])


def colliding_words():
    """Two runs of bytes with one MurmurHash64A: both of their scrambled words differ in the top bit."""
    factor, modulus = 0xc6a4a7935bd1e995, 1 << 64
    inverse = pow(factor, -1, modulus)

    def unscramble(word):
        word = word * inverse % modulus
        return (word ^ word >> 47) * inverse % modulus

    return [struct.unpack("16b", struct.pack("<2Q", unscramble(1 | top), unscramble(2 | top)))
            for top in (0, 1 << 63)]


class Waste(HeapTest):
    def waste(self, *flags):
        return [(row["held_by"], row["count"], row["size"])
                for row in self.heap("report", "trace", *flags)["waste"] if row["level"]]

    def test_what_a_loader_has_is_not_charged_to_the_static_field_before_it(self):
        heap = Heap()
        copies = heap.all_of(heap.array(BYTE, bytes(1000)) for _ in range(3))
        locks = heap.instance(heap.define("java.util.Locks", "table"), copies)
        loader = heap.instance(heap.define("java.lang.ClassLoader", "parallelLockMap"), locks)
        self.load(heap.hold("java.lang.ApplicationShutdownHooks", hooks=loader))
        self.assertEqual(self.waste(), [("java.lang.ClassLoader.parallelLockMap", 3, 2000)])

    def test_each_copy_goes_to_its_own_field(self):
        heap = Heap()

        def copies(value, count):
            return [heap.array(BYTE, [value] * 1000) for _ in range(count)]

        self.load(heap.hold(a=heap.all_of(copies(1, 3) + copies(2, 4)), b=heap.all_of(copies(1, 2))))
        self.assertEqual(self.waste(), [("static app.Main.a", 7, 5000), ("static app.Main.b", 2, 2000)])
        self.assertEqual(self.waste("-n", "1"), [("static app.Main.a", 7, 5000), (None, 2, 2000)])

    def test_overwritten_strings_are_no_duplicates(self):
        for filling, groups in (b"abc", "1"), (b"???", "0"):
            heap = Heap()
            string = heap.define("java.lang.String", "value")
            strings = [heap.instance(string, heap.array(BYTE, filling)) for _ in range(200)]
            self.load(heap.hold(all=heap.all_of(strings)))
            done = self.heapsql("trace", "-Q", "SELECT count(*) FROM heap_graph_duplicate_string")
            self.assertEqual(done.stdout.decode().split()[1], groups)

    def test_arrays_with_one_hash_are_not_taken_for_equal(self):
        for padding in 0, 4000:
            heap = Heap()
            one, other = ([0] * padding + list(words) for words in colliding_words())
            self.load(heap.hold(all=heap.all_of(heap.array(BYTE, a) for a in (one, other, one, other, one))))
            self.assertEqual(self.rows("SELECT count(DISTINCT array_data_hash) FROM heap_graph_object_data"),
                             ["1"])
            self.assertEqual(self.rows("SELECT count FROM heap_graph_duplicate_array ORDER BY 1"), ["2", "3"])


class Suppressions(HeapTest):
    """The literal fingerprints are those of plain paths, as users have them in their files."""

    def setUp(self):
        super().setUp()
        heap = Heap()
        node, item = heap.define("app.Node", "prev", "next", "item"), heap.define("app.Item", size=1000)
        session, page = heap.define("app.Session", size=20000), heap.define("app.Page", size=300000)
        nodes = heap.chain([node], [heap.instance(item) for _ in range(10)])
        sessions = [heap.instance(session) for _ in range(2)]
        registry = heap.instance(heap.define("app.Registry", "open"), heap.all_of(sessions))
        hidden = heap.instance(heap.define("Form$MH+0x0800", "data"), heap.instance(item))
        self.load(heap.hold(first=nodes[0], last=nodes[-1],
                            registry=heap.instance(heap.define("app.Holder", "inner"), registry),
                            recent=heap.soft(sessions[0]), page=heap.soft(heap.instance(page)),
                            callback=heap.instance(heap.define("App$$Lambda$1+0x0a", "arg$1"), hidden)))

    def taken(self, *rules):
        heap = self.heap("check", "trace", "--suppressions", self.write("rules", "\n".join(rules).encode()))
        return pick(heap["suppressions"], "size")

    def test_stored_fingerprints_keep_their_objects(self):
        cases = {"the tail of the list": ("d73ef131880f72e0", 5040),
                 "its head, and so all of it": ("8e5a5afc0cb9b0b0", 10080),
                 "a session by its soft path": ("22ceed1edadfdc6e", 20000),
                 "a soft page": ("0e41706a8d9f5c3f", 300000),
                 "a lambda": ("d3c021f5716656cf", 1016), "a hidden class": ("b3b504a45e44c462", 1008)}
        for name, (fingerprint, size) in cases.items():
            self.assertEqual(self.taken(fingerprint), [size], name)
        self.assertEqual(sum(self.taken("d73ef131880f72e0", "8e5a5afc0cb9b0b0", "d73ef131880f72e0")), 10080)

    def test_printed_fingerprints_take_their_objects(self):
        for name, size in ("Item", 10000), ("Session", 40000), ("Page", 300000):
            self.assertEqual(self.taken(self.heap("why", "trace", name)["paths"][0]["fingerprint"]), [size])

    def test_profiles_and_dumps_are_checked_in_any_order(self):
        self.trace(profile({"main;a": 9000}), graph({"a": ("app.A", 3, 100)}),
                   profile({"main;a": 5}, pid=8, sequence=3))
        heaps = self.json("check", "trace", "--suppressions", self.write("rules", b"a"))["heaps"]
        self.assertEqual(sorted(heap["suppressions"][0]["size"] for heap in heaps), [5, 300, 9000])

    def test_patterns_match_names_as_dumped_and_either_end(self):
        self.assertEqual(self.taken("app.Main.last", "App$$Lambda$*"), [5040, 1016])

    def test_a_pattern_for_a_soft_cache_excuses_no_strong_holder(self):
        self.assertEqual(self.taken("app.Main.recent", "app.Main.page"), [8, 300008])

"""Collections that no JVM here can make: Android's, Kotlin's, half-grown ones and damaged ones."""
import json

from support import encode_trace
from support.dumps import BOOLEAN, INT, LONG, OBJECT, DumpTest
from support.objects import Heap

CIRCLE, SIZE, LAYOUT = "its links run in a circle", "its size does not match", "its fields are not laid out"


class CollectionTest(DumpTest):
    def entries(self, heap, collection):
        return self.rows(heap, f"SELECT key, e.value FROM heap_graph_find('{collection:#x}'), "
                               "heap_graph_entries(object_id) e")

    def assert_flawed(self, heap, collection, cause):
        self.write("dump", bytes(heap))
        found = f"heap_graph_find('{collection:#x}')"
        done = self.heapsql("dump", "-Q", f"SELECT e.* FROM {found}, heap_graph_entries(object_id) e")
        self.assertEqual((done.returncode, done.stdout), (1, b""))
        self.assertIn(cause, done.stderr.decode())
        shown = " ".join(self.output("show", "dump", hex(collection), "-n", "all").split())
        self.assertIn("Its entries cannot be listed: " + cause, shown)
        self.assertIn("Fields", shown)


class Views(CollectionTest):
    def test_a_sublist_of_a_list_that_has_changed(self):
        heap = Heap()
        whole = heap.new("java.util.ArrayList", elementData=heap.texts("a", "b"), size=(INT, 2),
                         modCount=(INT, 5))
        current, stale = (heap.new("java.util.ArrayList$SubList", root=whole, offset=(INT, 1), size=(INT, 1),
                                   modCount=(INT, count)) for count in (5, 4))
        self.assertEqual(self.entries(heap, current), [(None, "b")])
        self.assert_flawed(heap, stale, "it is a view of a list that has changed since")

    def test_a_reversed_view_is_refused_once_redacted_too(self):
        heap = Heap()
        map_ = heap.new("java.util.LinkedHashMap", head=0, table=0, size=(INT, 0))
        view = heap.new("java.util.LinkedHashMap$LinkedKeySet", **{"this$0": map_}, reversed=(BOOLEAN, 1))
        self.assert_flawed(heap, view, "it is a view or a wrapper")
        self.output("redact", "dump", "redacted")
        self.assertIn("a view or a wrapper", self.heapsql("show", "redacted", hex(view)).stdout.decode())


class Android(CollectionTest):
    def test_array_map_and_set(self):
        heap = Heap(android=True)
        pairs = heap.new("android.util.ArrayMap", mArray=heap.texts("a", "1", None, "2", None, None),
                         mSize=(INT, 2))
        items = heap.new("androidx.collection.ArraySet", array=heap.texts("x", None), _size=(INT, 1))
        self.assertEqual(self.entries(heap, pairs), [("a", "1"), (None, "2")])
        self.assertEqual(self.entries(heap, items), [(None, "x")])
        self.assertEqual(self.rows(heap,
                                   "SELECT kind, size, capacity, wasted_size FROM heap_graph_collection"),
                         [("map", 2, 3, 8), ("set", 1, 2, 4)])

    def test_sparse_arrays_leave_out_what_is_deleted(self):
        heap = Heap(android=True)
        deleted, lock = heap.new("java.lang.Object"), heap.new("java.lang.Object")
        heap.declare("android.util.SparseArray", {"mKeys": OBJECT, "mValues": OBJECT, "mSize": INT},
                     {"DELETED": (OBJECT, deleted)})
        sparse = heap.new("android.util.SparseArray", mKeys=heap.array(INT, [-1, 5, 7, 9, 0]),
                          mValues=heap.objects(heap.text("a"), deleted, 0, lock, 0), mSize=(INT, 4))
        flags = heap.new("android.util.SparseBooleanArray", mKeys=heap.array(INT, [3, 4, 0]),
                         mValues=heap.array(BOOLEAN, [1, 0, 0]), mSize=(INT, 2))
        self.assertEqual(self.entries(heap, sparse), [("-1", "a"), ("7", None), ("9", "java.lang.Object")])
        self.assertEqual(self.entries(heap, flags), [("3", "true"), ("4", "false")])
        self.assertEqual(self.rows(heap, "SELECT size FROM heap_graph_collection"), [(3,), (2,)])

    def test_maps_before_android_7(self):
        heap = Heap(android=True)

        def node(key, value, nxt=0, id=None):
            return heap.new("java.util.LinkedHashMap$LinkedEntry", id, key=heap.text(key),
                            value=heap.text(value), next=0, nxt=nxt)

        plain = heap.new("java.util.HashMap", table=heap.objects(0, node("a", "1")),
                         entryForNullKey=node(None, "2"), size=(INT, 2))
        header = heap.new_id()
        node(None, None, node("z", "1", node("y", "2", header)), header)
        linked = heap.new("java.util.LinkedHashMap", header=header, table=0, size=(INT, 2))
        self.assertEqual(self.entries(heap, plain), [(None, "2"), ("a", "1")])
        self.assertEqual(self.entries(heap, linked), [("z", "1"), ("y", "2")])

    def test_kotlin(self):
        heap = Heap(android=True)
        deque = heap.new("kotlin.collections.ArrayDeque", elementData=heap.texts("c", None, "a", None),
                         head=(INT, 2), size=(INT, 3))
        built = heap.new("kotlin.collections.builders.ListBuilder", backing=heap.texts("a", None),
                         length=(INT, 1))
        shared = dict(keysArray=heap.texts("a", None, "c", None),
                      presenceArray=heap.array(INT, [0, -1, 3, 0]),
                      length=(INT, 3), size=(INT, 2))
        pairs = heap.new("kotlin.collections.builders.MapBuilder",
                         valuesArray=heap.texts("1", None, "3", None),
                         **shared)
        keys = heap.new("kotlin.collections.builders.SetBuilder",
                        backing=heap.new("kotlin.collections.builders.MapBuilder", valuesArray=0, **shared))
        self.assertEqual(self.entries(heap, deque), [(None, "a"), (None, None), (None, "c")])
        self.assertEqual(self.entries(heap, built), [(None, "a")])
        self.assertEqual(self.entries(heap, pairs), [("a", "1"), ("c", "3")])
        self.assertEqual(self.entries(heap, keys), [(None, "a"), (None, "c")])

    def test_a_perfetto_graph_has_only_references(self):
        trace = encode_trace("""packet { trusted_packet_sequence_id: 1 timestamp: 1 heap_graph { pid: 1
            roots { root_type: ROOT_JNI_GLOBAL object_ids: 1 }
            objects { id: 1 type_id: 1 reference_object_id: 2 }
            objects { id: 2 type_id: 2 reference_object_id: [3, 0, 3, 0] }
            objects { id: 3 type_id: 3 self_size: 16 }
            types { id: 1 class_name: "java.util.ArrayList" kind: KIND_NORMAL reference_field_id: 1 }
            types { id: 2 class_name: "java.lang.Object[]" kind: KIND_ARRAY }
            types { id: 3 class_name: "int[]" kind: KIND_NOREFERENCES }
            field_names { iid: 1 str: "java.lang.Object[] java.util.ArrayList.elementData" } } }""")
        self.assertEqual(self.rows(trace, "SELECT position, value FROM heap_graph_entries(0)"),
                         [(0, "int[]"), (1, None), (2, "int[]")])
        self.assertEqual(self.rows(trace, "SELECT name, value FROM heap_graph_fields(0)"),
                         [("elementData", "java.lang.Object[4]")])
        self.assertEqual(self.rows(trace, "SELECT heap_graph_length(2), heap_graph_entries_error(2)"),
                         [(None, "that takes primitive values, which this dump leaves out")])
        self.assertIn("java.util.ArrayList of 3", self.output("show", "dump", "0"))


class UnderWay(CollectionTest):
    def test_a_concurrent_map_that_is_growing(self):
        heap = Heap()
        name = "java.util.concurrent.ConcurrentHashMap"

        def node(key, next=0):
            return heap.new(name + "$Node", key=heap.text(key), val=heap.text(key and key.upper()), next=next)

        # The second bucket has been copied, but does not say so yet.
        larger = heap.objects(node("a"), node("c"), 0, node("b"), node("d"), 0)
        moved = heap.new(name + "$ForwardingNode", key=0, val=0, next=0, nextTable=larger)
        cells = heap.objects(0, heap.new(name + "$CounterCell", value=(LONG, 5)))
        growing = heap.new(name, table=heap.objects(moved, node("c", node("d")), node(None)),
                           baseCount=(LONG, -1), counterCells=cells)
        self.assertEqual(self.entries(heap, growing), [("a", "A"), ("b", "B"), ("c", "C"), ("d", "D")])
        self.assertEqual(self.rows(heap, "SELECT size FROM heap_graph_collection"), [(4,)])

    def test_a_deque_that_ran_out_of_memory_as_it_grew(self):
        heap = Heap()
        full = heap.new("java.util.ArrayDeque", elements=heap.texts("c", "a", "b"), head=(INT, 1),
                        tail=(INT, 1))
        self.assertEqual([value for _, value in self.entries(heap, full)], ["a", "b", "c"])


class Damaged(CollectionTest):
    def chain(self, heap, count, last_next):
        ids = [heap.new_id() for _ in range(count)]
        for id, next in zip(ids, [*ids[1:], ids[last_next]]):
            heap.new("java.util.LinkedList$Node", id, item=heap.text(str(id)), next=next)
        return ids[0]

    def test_circles(self):
        for count, last_next in (1, 0), (5, 2), (100, 1), (100, 70):
            heap = Heap()
            looped = heap.new("java.util.LinkedList", first=self.chain(heap, count, last_next),
                              size=(INT, 1000))
            self.assert_flawed(heap, looped, CIRCLE)
        root, wrapper = heap.new_id(), heap.new_id()
        heap.new("java.util.TreeMap$Entry", root, key=0, value=0, left=root, right=0)
        heap.new("java.util.Collections$UnmodifiableMap", wrapper, m=wrapper)
        self.assert_flawed(heap, heap.new("java.util.TreeMap", root=root, size=(INT, 1)), CIRCLE)
        self.assert_flawed(heap, wrapper, CIRCLE)

    def test_a_page_reads_no_further(self):
        heap = Heap()
        looped = heap.new("java.util.LinkedList", first=self.chain(heap, 50, 0), size=(INT, 50))
        for page in "heap_graph_entries(object_id) LIMIT 3", "heap_graph_entry_page(object_id, 0, 3)":
            self.assertEqual(self.rows(heap, f"SELECT position FROM heap_graph_find('{looped:#x}'), {page}"),
                             [(0,), (1,), (2,)])

    def test_wrong_sizes(self):
        heap = Heap()
        node = heap.new("java.util.HashMap$Node", key=0, value=0, next=0)
        for size in -1, 2, 2 ** 31 - 1:
            self.assert_flawed(heap,
                               heap.new("java.util.ArrayList", elementData=heap.texts("a"), size=(INT, size)),
                               SIZE)
            self.assert_flawed(heap, heap.new("java.util.HashMap", table=heap.objects(node),
                                              size=(INT, size)), SIZE)
        self.assert_flawed(heap, heap.new("java.util.ArrayDeque", elements=heap.texts("a", None),
                                          head=(INT, 9), tail=(INT, 0)), SIZE)

    def test_other_layouts(self):
        heap = Heap()
        for strange in (heap.new("java.util.Vector", items=0),
                        heap.new("java.util.ArrayList", elementData=heap.text("a"), size=(INT, 1)),
                        heap.new("java.util.HashMap", table=heap.texts("no node"), size=(INT, 1)),
                        heap.new("java.util.HashMap", table=heap.array(INT, [1]), size=(INT, 1))):
            self.assert_flawed(heap, strange, LAYOUT)
        self.assert_flawed(heap, heap.new("java.util.Collections$SynchronizedMap", m=heap.new("app.OwnMap")),
                           "it is a view or a wrapper of a kind that heapsql does not know")
        self.assertEqual(self.rows(heap, """SELECT size, wasted_size, error FROM heap_graph_collection
                                            WHERE class_name = 'java.util.Vector'"""),
                         [(None, None, LAYOUT + " as heapsql expects")])


class Waste(DumpTest):
    def setUp(self):
        super().setUp()
        heap = Heap(android=True)  # An object takes 8 bytes here, and an array its slots.
        nothing = heap.objects()

        def list_of(array, size=0):
            return heap.new("java.util.ArrayList", elementData=array, size=(INT, size))

        def map_of(chain_length, buckets):
            node = 0
            for _ in range(chain_length):
                node = heap.new("java.util.HashMap$Node", key=0, value=0, next=node)
            return heap.new("java.util.HashMap", table=heap.objects(node, *[0] * (buckets - 1)),
                            size=(INT, chain_length))

        def box():
            return heap.new("java.lang.Long", value=(LONG, 1))

        item = heap.new("app.Item")
        heap.statics("java.lang.Long$LongCache", cache=heap.objects(box()))
        heap.statics("app.Main", users=heap.objects(*(
            heap.new("app.User", id=box(), unused=list_of(nothing), cleared=list_of(heap.objects(0, 0, 0, 0)),
                     few=list_of(heap.objects(0, item, *[0] * 8), 2), half=list_of(heap.objects(item, 0), 1),
                     tags=heap.new("java.util.HashSet", map=map_of(0, 16)), roomy=map_of(3, 64),
                     colliding=map_of(12, 16))
            for _ in range(3))))
        list_of(nothing), box()  # Garbage.
        self.write("dump", bytes(heap))

    def test_by_field(self):
        self.assertEqual(self.rows("dump", """SELECT kind, field_name, class_name, count, wasted_size / count
                                              FROM heap_graph_holder_waste ORDER BY 1, 2"""), [
            ("boxed_numbers", "app.User.id", "java.lang.Long", 3, 8),
            ("empty_collections", "app.User.cleared", "java.util.ArrayList", 3, 8 + 4 * 4),
            ("empty_collections", "app.User.tags", "java.util.HashSet", 3, 8 + 8 + 16 * 4),
            ("empty_collections", "app.User.unused", "java.util.ArrayList", 3, 8),
            ("oversized_collections", "app.User.few", "java.util.ArrayList", 3, 8 * 4),
            ("oversized_collections", "app.User.roomy", "java.util.HashMap", 3, 60 * 4)])

    def test_the_report_counts_no_array_twice(self):
        waste = json.loads(self.output("report", "dump", "--format", "json", "-n",
                                       "all"))["heaps"][0]["waste"]
        fields = [row["held_by"] for row in waste if row["level"]]
        self.assertEqual(sorted(fields), ["app.User." + name for name in
                                          ("cleared", "colliding", "few", "id", "roomy", "tags", "unused")])

"""The runtime's own view of a dump: why it was taken, what is alive, and what native memory that holds."""
import json

from support.dumps import BYTE, INT, JAVA_FRAME, LONG, OBJECT, OBJECTS, THREAD_OBJECT, Dump, DumpTest

VM_INTERNAL = 0x8d


class NotesTest(DumpTest):
    def notes(self, dump, kind):
        done = self.heapsql("report", self.write("dump", bytes(dump)), "--format", "json")
        self.assertEqual(done.returncode, 0, done.stderr)
        return [n["summary"] for n in json.loads(done.stdout)["heaps"][0]["notes"] if n["kind"] == kind]


class OutOfMemory(NotesTest):
    THREADS = "SELECT dump_reason, name FROM heap_graph LEFT JOIN heap_graph_thread ON is_out_of_memory"

    def start(self, android=False):
        self.dump = Dump(android)
        self.string = self.dump.add_class("java/lang/String", {"value": OBJECT})
        self.thread = self.dump.add_class("java/lang/Thread", {"name": OBJECT})
        self.error = self.dump.add_class("java/lang/OutOfMemoryError")
        self.app = self.dump.add_class("app/Export")
        return self.dump

    def add_thread(self, serial, name, *frames):
        self.dump.stack(serial, frames)
        text = self.dump.instance(self.string, self.dump.array(BYTE, name))
        self.dump.root(self.dump.instance(self.thread, text), serial, serial, tag=THREAD_OBJECT)

    def test_hotspot_marks_the_thread(self):
        dump = self.start()
        self.add_thread(1, b"main", (self.app, "main", "Export.java", 3))
        self.add_thread(2, b"csv", (self.error, "<init>", "OutOfMemoryError.java", 48),
                        (self.string, "repeat", "String.java", 9), (self.app, "rows", "Export.java", 7))
        self.assertEqual(self.rows(dump, self.THREADS), [("OOME", "csv")])
        note, = self.notes(dump, "out_of_memory")
        self.assertIn('in the thread "csv", at app.Export.rows (Export.java:7).', note)
        done = self.heapsql("check", "dump", "--max-size", "1G")
        self.assertEqual(done.returncode, 2)
        self.assertIn(b'OutOfMemoryError, in the thread "csv"', done.stdout)

    def test_errors_made_ahead_of_time_are_no_sign(self):
        for android in False, True:
            dump = self.start(android)
            self.add_thread(1, b"main", (self.app, "main", "Export.java", 3))
            dump.root(dump.instance(self.error), tag=VM_INTERNAL)
            self.assertEqual(self.rows(dump, self.THREADS), [(None, None)])
            self.assertEqual(self.notes(dump, "out_of_memory"), [])

    def test_an_app_dumps_itself_in_its_handler(self):
        dump = self.start(android=True)
        self.add_thread(1, b"main")
        self.add_thread(2, b"decoder")
        dump.root(dump.instance(self.error), 2, 0, tag=JAVA_FRAME)
        self.assertEqual(self.rows(dump, self.THREADS), [("OOME", "decoder")])


class Finalizers(NotesTest):
    ALIVE = f"SELECT sum(reachable), count(*) FROM {OBJECTS} WHERE c.name = 'app.File'"
    QUEUE = "SELECT class_name, count(*), sum(held_size) FROM heap_graph_finalizer_queue GROUP BY 1"

    def jvm(self, waiting, buffer_size):
        """Three more files have not been found dead. All share one array, and another with a root."""
        dump = Dump()
        reference = dump.add_class("java/lang/ref/Reference", {"referent": OBJECT, "next": OBJECT})
        finalizer = dump.add_class("java/lang/ref/Finalizer", {"next": OBJECT}, superclass=reference)
        file = dump.add_class("app/File", {"shared": OBJECT, "rooted": OBJECT})
        shared, rooted = dump.array(BYTE, bytes(buffer_size)), dump.root(dump.array(BYTE, bytes(80_000)))
        dump.root(file)
        head = 0
        for i in range(waiting + 3):
            id = dump.new_id()
            link = id if i < waiting else 0
            head = dump.instance(finalizer, head, dump.instance(file, shared, rooted), link, id=id)
        dump.root(head)
        return dump

    def test_what_waits_is_alive_and_named(self):
        dump = self.jvm(5, 1 << 20)
        self.assertEqual(self.rows(dump, self.ALIVE), [(5, 8)])
        self.assertEqual(self.rows(dump, self.QUEUE), [("app.File", 5, 5 * 24 + 16 + (1 << 20))])
        note, = self.notes(dump, "finalizer_backlog")
        self.assertIn("has 5 objects, mostly app.File, and keeps 1.0 MiB alive", note)

    def test_a_few_small_objects_are_no_backlog(self):
        self.assertEqual(self.notes(self.jvm(5, 8), "finalizer_backlog"), [])
        self.assertEqual(self.notes(self.jvm(0, 1 << 20), "finalizer_backlog"), [])
        self.assertEqual(len(self.notes(self.jvm(1000, 8), "finalizer_backlog")), 1)

    def test_android_moves_what_waits_to_another_field(self):
        dump = Dump(android=True)
        reference = dump.add_class("java.lang.ref.Reference", {"referent": OBJECT})
        finalizer = dump.add_class("java.lang.ref.FinalizerReference", {"zombie": OBJECT},
                                   superclass=reference)
        file = dump.add_class("app.File", size=40)
        dump.root(dump.instance(finalizer, dump.instance(file), 0))
        dump.root(dump.instance(finalizer, 0, dump.instance(file)))
        self.assertEqual(self.rows(dump, self.ALIVE), [(1, 2)])
        self.assertEqual(self.rows(dump, self.QUEUE), [("app.File", 1, 40)])


class DirectBuffers(DumpTest):
    def test_only_a_deallocator_that_has_not_run_counts(self):
        for package in "sun/misc", "jdk/internal/ref":
            dump = Dump()
            reference = dump.add_class("java/lang/ref/Reference", {"referent": OBJECT})
            cleaner = dump.add_class(package + "/Cleaner", {"next": OBJECT, "thunk": OBJECT},
                                     superclass=reference)
            buffer = dump.add_class("java/nio/DirectByteBuffer")
            deallocator = dump.add_class("java/nio/DirectByteBuffer$Deallocator", {"size": LONG})
            unmapper = dump.add_class("sun/nio/ch/FileChannelImpl$Unmapper", {"size": LONG})
            for thunk, has_run in (deallocator, False), (deallocator, True), (unmapper, False):
                id = dump.new_id()
                dump.instance(cleaner, id * has_run, dump.instance(thunk, 4097), dump.instance(buffer), id=id)
            sizes = self.rows(dump, f"SELECT native_size FROM {OBJECTS} WHERE c.name GLOB '*Buffer'")
            self.assertEqual(sizes, [(4097,), (0,), (0,)])


class VirtualThreads(NotesTest):
    def parked(self, is_listed):
        dump = Dump()
        dump.add_class("java/lang/Class", {"classData": OBJECT})
        thread = dump.add_class("java/lang/Thread", {"cont": OBJECT})
        chunk = dump.add_class("jdk/internal/vm/StackChunk",
                               {"parent": OBJECT, "size": INT, "sp": INT, "bottom": INT})
        virtual = dump.instance(dump.add_class("java/lang/VirtualThread", superclass=thread),
                                dump.instance(chunk, 0, 1000, 0, 0))
        dump.root(virtual, 1, 1, tag=THREAD_OBJECT) if is_listed else dump.root(virtual)
        return dump

    def test_a_chunk_includes_its_frames_and_their_bitmap(self):
        sizes = self.rows(self.parked(True), f"SELECT self_size FROM {OBJECTS} WHERE c.name GLOB '*Chunk'")
        self.assertEqual(sizes, [(48 + 8000 + 256,)])

    def test_frames_that_are_missing_are_noted(self):
        self.assertEqual(self.notes(self.parked(True), "virtual_threads"), [])
        note, = self.notes(self.parked(False), "virtual_threads")
        self.assertIn("garbage may be theirs", note)

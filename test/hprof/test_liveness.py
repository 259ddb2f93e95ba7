"""The runtime's own view of a dump: why it was taken, what is alive, and what native memory that holds."""
import json

from dumps import BYTE, JAVA_FRAME, OBJECT, THREAD_OBJECT, Dump, DumpTest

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

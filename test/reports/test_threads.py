"""heapsql threads. What a thread holds is checked against a plain search without it."""
import random
import subprocess
from pathlib import Path

from support import PATIENCE
from support.dumps import BYTE, INT, JAVA_FRAME, OBJECT, THREAD_OBJECT, Dump, DumpTest, sample
from support.reporting import MIB, ReportTest, pick


def reach(edges, roots, gone=None):
    seen, pending = set(), list(roots)
    while pending:
        node = pending.pop()
        if node not in seen and node != gone:
            seen.add(node)
            pending += edges[node]
    return seen


class Threads(DumpTest, ReportTest):
    def test_a_thread_holds_what_would_be_freed_without_it(self):
        for seed in range(25):
            chance, dump = random.Random(seed), Dump()
            array = dump.add_class("[Ljava/lang/Object;")
            ids = [dump.new_id() for _ in range(60)]
            edges = {id: chance.sample(ids, chance.choice([0, 1, 1, 2])) for id in ids}
            for id in ids:
                dump.object_array(array, edges[id], id=id)
            others = [dump.root(id) for id in chance.sample(ids, 2)]
            threads = {dump.root(id, serial, 0, tag=THREAD_OBJECT): []
                       for serial, id in enumerate(chance.sample(ids, 5))}
            for serial, held in enumerate(threads.values()):
                held += [dump.root(id, serial, 0, tag=JAVA_FRAME) for id in chance.sample(ids, 3)]
            others.append(array)
            edges[array] = []

            def alive(gone=None):
                locals_ = [id for thread, held in threads.items() if thread != gone for id in held]
                return reach(edges, [*others, *threads, *locals_], gone)

            ours = self.rows(dump, """SELECT thread_id, address FROM heap_graph_object_thread
                JOIN heap_graph_object_address USING (id) WHERE thread_id NOT NULL""")
            self.assertCountEqual(ours, [(serial, id) for serial, thread in enumerate(threads)
                                         for id in alive() - alive(thread)], seed)
        self.assertEqual(self.rows(dump, "SELECT * FROM heap_graph_retained_thread"), self.rows(dump, """
            SELECT thread_id, count(*), sum(self_size), 0 FROM heap_graph_object_thread
            JOIN heap_graph_object USING (id) WHERE thread_id NOT NULL GROUP BY 1"""))

    def test_a_soft_reference_takes_nothing_from_a_thread(self):
        dump = sample()
        reference = dump.add_class("java/lang/ref/Reference", {"referent": OBJECT})
        soft = dump.add_class("java/lang/ref/SoftReference", superclass=reference)
        dump.root(dump.instance(soft, dump.root(dump.array(BYTE, bytes(9000)), 1, 0, tag=JAVA_FRAME)))
        self.assertGreater(self.heap("threads", self.write("dump", bytes(dump)))["threads"][0]["size"], 9000)

    def test_a_real_jvm(self):
        subprocess.run(["javac", "-d", self.folder, Path(__file__).with_name("Busy.java")], check=True)
        subprocess.run(["java", "-cp", self.folder, "Busy", self.folder / "real.hprof"], check=True,
                       timeout=PATIENCE)
        heap = self.heap("threads", "real.hprof", "--thread", "work*")
        self.assertEqual([(row["thread_name"], row["size"] // MIB, row["is_virtual"])
                          for row in heap["threads"]], [("worker", 6, 0)])
        arrays = [row for row in heap["details"] if row["class_name"] == "byte[]"]
        work = "at Busy.work (Busy.java:19)"
        frames = {row["depth"]: row["name"] for row in heap["details"] if row["kind"] == "frame"}
        self.assertEqual([(row["size"] and row["size"] // MIB, row["is_shared"], frames.get(row["depth"]),
                           row["held_by"]) for row in arrays],
                         [(3, 0, work, None), (2, 0, work, None), (None, 1, work, None),
                          (1, 0, None, "static Busy.BUFFER")])
        self.assertEqual(self.heap("threads", "real.hprof", "--thread", str(heap["threads"][0]["object_id"])),
                         heap)
        # From JDK 21 on there is one, and from 22 on it has its frames.
        for row in self.heap("threads", "real.hprof", "-n", "all")["threads"]:
            if row["is_virtual"]:
                self.assertEqual((row["thread_name"], row["size"] // MIB),
                                 ("light", 6 if row["frame_count"] else 1))

    def test_virtual_threads_whether_the_dump_lists_them_or_not(self):
        dump = Dump()
        string = dump.add_class("java/lang/String", {"value": OBJECT})
        thread = dump.add_class("java/lang/Thread", {"name": OBJECT, "threadLocals": OBJECT})
        virtual = dump.add_class("java/lang/VirtualThread", {"state": INT}, superclass=thread)
        reference = dump.add_class("java/lang/ref/Reference", {"referent": OBJECT})
        entry = dump.add_class("java/lang/ThreadLocal$ThreadLocalMap$Entry", {"value": OBJECT},
                               superclass=reference)
        locals_ = dump.add_class("java/lang/ThreadLocal$ThreadLocalMap", {"table": OBJECT})
        table = dump.add_class("[Ljava/lang/Object;")

        def start(name, state, size):
            entries = dump.object_array(table, [0, dump.instance(entry, dump.array(BYTE, bytes(size)), 0)])
            return dump.instance(virtual, state, dump.instance(string, dump.array(BYTE, name)),
                                 dump.instance(locals_, entries))

        dump.root(start(b"listed\x1b[2J", 4, 9000), 1, 0, tag=THREAD_OBJECT)
        dump.root(start(b"unlisted", 4, 5000))
        dump.root(start(b"ended", 99, 7000))
        heap = self.heap("threads", self.write("dump", bytes(dump)))
        self.assertEqual(pick(heap["threads"], "thread_name", "is_virtual"),
                         [("listed\x1b[2J", 1), ("unlisted", 1)])
        self.assertEqual([(row["size"], "is gone" in row["name"]) for row in heap["details"]
                          if row["kind"] == "thread_local"], [(9016, True), (5016, True)])
        self.assertIn("listed\\x1b[2J", self.output("threads", "dump"))

    def test_a_suspect_of_many_threads_names_one_that_holds_much(self):
        dump = Dump()
        string = dump.add_class("java/lang/String", {"value": OBJECT})
        thread = dump.add_class("java/lang/Thread", {"name": OBJECT, "buffer": OBJECT})
        for serial, (name, size) in enumerate([(b"idle", 0), *[(b"worker", 10_000)] * 60, (b"spare", 0)], 1):
            dump.root(dump.instance(thread, dump.instance(string, dump.array(BYTE, name)),
                                    dump.array(BYTE, bytes(size))), serial, 0, tag=THREAD_OBJECT)
        suspect = self.heap("report", self.write("dump", bytes(dump)))["suspects"][0]
        self.assertIn("62 instances of java.lang.Thread", suspect["summary"])
        self.assertEqual(suspect["short_path"], 'root: a running thread, "worker" -> java.lang.Thread')

    def test_its_sql_gives_the_same(self):
        self.write("dump", bytes(sample(android=True)))
        self.write("threads.sql", self.output("threads", "dump", "--show-sql").encode())
        self.assertIn("at java.lang.Thread.run (Thread.java:12)", self.output("dump", "-q", "threads.sql"))

    def test_questions_without_an_answer(self):
        lonely = Dump()
        lonely.root(lonely.add_class("A"))
        self.assert_refused(["threads", "trace"], "only an HPROF dump has threads")
        self.assert_refused(["threads", self.write("stacks", b"a;b 1\n")], "only an HPROF dump")
        self.assert_refused(["threads", self.write("lonely", bytes(lonely))], "lists no threads")
        self.assert_refused(["threads", self.write("dump", bytes(sample())), "--thread", "x"], "no thread")
        self.assertIn("matches --process, --heap and --dump", self.refusal("threads", "dump", "--dump", "2"))

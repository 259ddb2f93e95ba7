"""Dumps of a running JVM, against that JVM's own class histogram."""
import re
import subprocess
from collections import Counter
from pathlib import Path

from support import PATIENCE, scratch_folder
from support.dumps import OBJECTS, DumpTest

PRIMITIVES = dict(zip("ZCFDBSIJ", ["boolean", "char", "float", "double", "byte", "short", "int", "long"]))
HISTOGRAM = f"""SELECT iif(c.name GLOB 'java.lang.Class<*', 'java.lang.Class', c.name), count(*),
  sum(self_size) FROM {OBJECTS} GROUP BY 1"""


def source_name(name):
    element = name.lstrip("[")
    dimensions = len(name) - len(element)
    return (PRIMITIVES.get(element, element[1:-1]) if dimensions else name) + "[]" * dimensions


class RealJvm(DumpTest):
    @classmethod
    def setUpClass(cls):
        cls.classes = str(scratch_folder(cls.addClassCleanup))
        source = Path(__file__).with_name("Subject.java")
        subprocess.run(["javac", "-g", "-d", cls.classes, source], check=True)

    def dump(self, flags, dump_options):
        """Writes real.hprof, and returns the JVM's counts and bytes by class."""
        command = ["java", "-Xshare:off", "-XX:+UseSerialGC", "-XX:MarkSweepDeadRatio=0", *flags,
                   "-cp", self.classes, "Subject", self.classes]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as jvm:
            self.assertIn("ready\n", jvm.stdout)

            def ask(*request):
                return subprocess.run(["jcmd", str(jvm.pid), *request], stdout=subprocess.PIPE, text=True,
                                      check=True, timeout=PATIENCE).stdout

            # Cleaners run after a collection, so the heap takes a few to come to rest.
            before, after = None, ask("GC.class_histogram")
            while before != after:
                (self.folder / "real.hprof").unlink(missing_ok=True)
                ask("GC.heap_dump", *dump_options, self.folder / "real.hprof")
                before, after = after, ask("GC.class_histogram")
        counts, sizes = Counter(), Counter()
        for count, size, name in re.findall(r"^ *\d+: +(\d+) +(\d+) +(\S+)", after, re.MULTILINE):
            name = source_name(name.replace("/", "+"))
            counts[name] += int(count)
            sizes[name] += int(size)
        return counts, sizes

    def check(self, *flags, dump_options=()):
        counts, sizes = self.dump(flags, dump_options)
        ours = self.rows("real.hprof", HISTOGRAM)
        self.assertEqual(self.warnings, "")
        self.assertGreater(len(ours), 200)
        self.assertEqual({name: count for name, count, _ in ours}, counts)
        self.assertEqual([(name, size, sizes[name]) for name, _, size in ours if size != sizes[name]], [])
        self.assertEqual(self.rows("real.hprof", f"""SELECT c.name, native_size, reachable FROM {OBJECTS}
            WHERE native_size > 100000 OR c.name = 'Subject$PerClass' ORDER BY 1"""),
                         [("Subject$PerClass", 0, 1), ("java.nio.DirectByteBuffer", 1_000_001, 1)])

        path = self.rows("real.hprof", f"""SELECT p.class_name, p.field_name
            FROM {OBJECTS}, heap_graph_root_path(o.id) p WHERE c.name = 'java.net.URLClassLoader'""")
        self.assertEqual(path[-2:], [("java.lang.Class<Subject$Plugin>", "<class>"),
                                     ("java.net.URLClassLoader", "<classloader>")])
        self.assertIn(("java.util.ArrayList", "Subject.KEPT"), path)
        holders = self.rows("real.hprof", f"""
            SELECT t.name, f.class_name, method_name, source_file, root_type FROM {OBJECTS}
            JOIN heap_graph_frame_object h ON h.object_id = o.id
            JOIN heap_graph_thread_frame f ON f.id = h.frame_id
            JOIN heap_graph_thread t ON t.id = f.thread_id WHERE c.name = 'Subject$OnStack'""")
        self.assertIn(("main", "Subject", "waitWith", "Subject.java", "JAVA_FRAME"), holders)

    def test_compressed_references(self):
        self.check("-XX:+UseCompressedOops")

    def test_wide_references_in_the_jdks_gzip(self):
        self.check("-XX:-UseCompressedOops", dump_options=["-gz=1"])

    def test_wide_headers_and_alignment(self):
        self.check("-XX:-UseCompressedClassPointers", "-XX:ObjectAlignmentInBytes=16")

    def test_out_of_memory_with_shared_classes(self):
        subprocess.run(["java", "-Xmx16m", "-XX:+UseG1GC", "-XX:+HeapDumpOnOutOfMemoryError",
                        f"-XX:HeapDumpPath={self.folder}/real.hprof", "-cp", self.classes, "Subject$Greedy"],
                       capture_output=True, timeout=PATIENCE)
        self.assertEqual(self.rows("real.hprof", """SELECT dump_reason, name
            FROM heap_graph JOIN heap_graph_thread ON is_out_of_memory"""), [("OOME", "main")])
        self.assertEqual(self.faults("real.hprof"), {})

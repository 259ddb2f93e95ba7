"""Paths as the programmer wrote them, in a real JVM's dump."""
import subprocess
from pathlib import Path

from support import PATIENCE, scratch_folder
from support.dumps import DumpTest
from support.reporting import ReportTest


class ShortPaths(DumpTest, ReportTest):
    @classmethod
    def setUpClass(cls):
        classes = scratch_folder(cls.addClassCleanup)
        cls.dump = str(classes / "paths.hprof")
        subprocess.run(["javac", "-d", classes, Path(__file__).with_name("Paths.java")], check=True)
        subprocess.run(["java", "-cp", classes, "Paths", cls.dump], check=True, timeout=PATIENCE)

    def short_path(self, target):
        return self.heap("show", self.dump, target)["paths"][0]["short_path"]

    def test_each_way_to_hold_an_object(self):
        paths = {row["class_name"]: row["short_path"]
                 for row in self.heap("why", self.dump, "Paths$*", "-n", "all")["paths"]}
        for name, way in {
            "InList": "static Paths.LIST[]",
            "InSet": "static Paths.SET[]",
            "InQueue": "static Paths.QUEUE[]",
            "AsKey": "static Paths.MAP{key}",
            "AsValue": "static Paths.MAP{}",
            "AsPairKey": "static Paths.PAIRS{key}",
            "AsPairValue": "static Paths.PAIRS{}",
            "Nested": "static Paths.NESTED{}[]{}",
            "Wrapped": "static Paths.WRAPPED{}",
            "InRow": "static Paths.ROWS[][]",
            "Softly": "static Paths.SOFT{} -> java.lang.ref.SoftReference.referent",
            "Ordering": "static Paths.SORTED -> java.util.TreeMap.comparator",
            "Beside": "static Paths.OWN -> Paths$OwnMap.listener",
            "PerThread": 'root: a running thread, "main" -> '
                         "java.lang.Thread.threadLocals{} (the ThreadLocal static Paths.CURRENT)",
            "Local": 'root: a local variable of Paths.main in thread "main" -> (java.util.ArrayList)[]',
        }.items():
            with self.subTest(name):
                self.assertEqual(paths[f"Paths${name}"], f"{way} -> Paths${name}")

    def test_a_path_that_ends_inside_a_collection(self):
        self.assertEqual(self.short_path("Paths.ROWS.elementData"),
                         "static Paths.ROWS -> java.util.ArrayList (its array)")
        self.assertEqual(self.short_path("Paths.ROWS.elementData[0]"),
                         "static Paths.ROWS[] -> java.lang.Object[]")
        self.assertEqual(self.short_path("Paths.LIST.first"),
                         "static Paths.LIST -> java.util.LinkedList (its entries)")
        self.assertEqual(self.short_path("Paths.SET.map"),
                         "static Paths.SET -> java.util.HashSet (its java.util.HashMap)")

    def test_an_index_counts_among_a_collections_entries(self):
        for target, name in ("LIST[1]", "InList"), ("NESTED[0][0][0]", "Nested"), ("ROWS[0][0]", "InRow"):
            self.assertEqual(self.heap("show", self.dump, f"Paths.{target}")["class_name"], f"Paths${name}")
        self.assertIn("Paths.LIST[3] is null.", self.output("show", self.dump, "Paths.LIST[3]"))

    def test_the_way_to_a_leaked_class_loader_stays(self):
        self.assertEqual(self.short_path("Paths$Plugin.STATE"),
                         "static Paths.oldLoader -> java.net.URLClassLoader.classes[] -> "
                         "static Paths$Plugin.STATE -> Paths$Plugin[][]")

    def test_so_does_the_way_to_one_that_only_an_instance_pins(self):
        self.assertEqual(self.short_path("Paths$Stray.STATE"),
                         "static Paths.stray -> Paths$Stray.<class> -> static Paths$Stray.STATE -> int[]")

    def test_a_suspect_is_named_by_its_field(self):
        big = self.heap("show", self.dump, "Paths.BIG")["object_id"]
        self.assertEqual(self.heap("report", self.dump)["suspects"][0]["summary"],
                         f"static Paths.BIG (object {big}) has 1,000 entries.")

    def test_a_suspect_has_its_true_size_and_no_false_owner(self):
        shared, queue = (row["summary"] for row in self.heap("report", self.dump)["suspects"][1:3])
        self.assertRegex(shared, r"^100 instances of Paths\$Shared have no single owner\.")
        self.assertNotIn("more like it", shared)
        self.assertRegex(queue, r"^static Paths.WAITING \(object \d+\) has 100 entries\.")

    def test_wide_gives_every_step(self):
        command = "why", self.dump, "AsValue"
        self.assertIn("\n     static Paths.MAP{}\n     -> Paths$AsValue\n", self.output(*command))
        self.assertIn("\n     -> java.util.LinkedHashMap$Entry.value\n", self.output(*command, "-W"))

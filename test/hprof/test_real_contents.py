"""Collections and values in a real JVM's dump, against what that JVM says of them."""
import subprocess
from collections import defaultdict
from pathlib import Path

from support import PATIENCE
from support.dumps import DumpTest
from support.jdks import newer_jdk, system_jdk

GUAVA = "/usr/share/java/guava.jar"
KEPT = """WITH kept AS MATERIALIZED (
  SELECT position AS place, value_id AS id
  FROM heap_graph_find('Exhibits.KEPT'), heap_graph_entries(object_id)
  WHERE value_id NOT NULL AND position IN ({}))"""
ENTRY = "ifnull(key, 'null') || '=' || ifnull(value, 'null')"


class RealContents(DumpTest):
    def exhibit(self, jdk, program):
        """Writes real.hprof, and gives the kind, class and texts of each object in it."""
        sources = [Path(__file__).with_name(name + ".java") for name in ("Exhibits", program)]
        subprocess.run([jdk / "javac", "-cp", GUAVA, "-d", self.folder, *sources], check=True)
        printed = subprocess.check_output([jdk / "java", "-cp", f".:{GUAVA}", program, "real.hprof"],
                                          cwd=self.folder, encoding="utf-8", timeout=PATIENCE)
        return [line.split("\t") for line in printed.splitlines()]

    def about(self, places, select, dump="real.hprof"):
        found = defaultdict(list)
        for place, *row in self.rows(dump, KEPT.format(", ".join(map(str, places))) + select):
            found[place].append(row[0] if len(row) == 1 else row)
        return found

    def check(self, jdk, program, fewest):
        exhibits = self.exhibit(jdk, program)
        places = [place for place, (kind, *_) in enumerate(exhibits) if kind != "value"]
        self.assertGreater(len(places), fewest)
        entries = self.about(places, f"SELECT place, {ENTRY} FROM kept, heap_graph_entries(id)")
        pages = self.about(places, f"SELECT place, {ENTRY} FROM kept, heap_graph_entry_page(id, 5, 3)")
        sizes = self.about(places, """SELECT place, size, heap_graph_length(id), error
                                      FROM kept JOIN heap_graph_collection USING (id)""")
        values = self.about(range(len(exhibits)), "SELECT place, heap_graph_display(id) FROM kept")
        for place, (kind, name, *texts) in enumerate(exhibits):
            with self.subTest(name, place=place):
                if kind == "value":
                    self.assertEqual(values[place], texts)
                    continue
                texts = [text for text in texts if text]
                arranged = sorted if kind == "unordered" else list
                self.assertEqual(arranged(entries[place]), arranged(texts))
                self.assertEqual(pages[place], entries[place][5:8])
                self.assertEqual(sizes[place], [[len(texts), len(texts), None]])
        self.check_redacted(places)

    def check_redacted(self, places):
        """Without its numbers, a collection gives the same objects or an error."""
        self.output("redact", "real.hprof", "redacted.hprof")
        readable = self.about(places, "SELECT place, 1 FROM kept WHERE heap_graph_entries_error(id) IS NULL",
                              "redacted.hprof")
        self.assertGreater(len(readable), 0.8 * len(places))
        ids = "SELECT place, key_id, value_id FROM kept, heap_graph_entries(id)"
        self.assertEqual(self.about(readable, ids, "redacted.hprof"), self.about(readable, ids))

    def test_the_systems_jdk(self):
        self.check(system_jdk(), "JdkExhibits", 250)

    def test_a_newer_jdk(self):
        self.check(newer_jdk(), "JdkExhibits", 250)

    def test_guava(self):
        self.check(system_jdk(), "GuavaExhibits", 40)

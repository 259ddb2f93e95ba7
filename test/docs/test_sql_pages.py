"""The cookbook's queries give the results that it shows, the reference's run, and it names what exists."""
import re
import subprocess
import unittest

from support import HEAPSQL, PATIENCE, PROJECT, data_text, encode_trace
from support.modules import definitions, module_texts

RECIPE = re.compile(r"^### (.*?)\n.*?```sql\n(.*?)```\n\n```text\n(.*?)```", re.M | re.S)


def page(name):
    return (PROJECT / "docs" / name).read_text("utf-8")


def trace_of(*names):
    return encode_trace(*(data_text(f"{name}.textproto") for name in names))


class Cookbook(unittest.TestCase):
    def check(self, text, trace):
        recipes = RECIPE.findall(text)
        self.assertEqual(len(recipes), text.count("```sql"), "a query lacks a heading or a result")
        for question, sql, shown in recipes:
            with self.subTest(question):
                done = subprocess.run([HEAPSQL, "-", "--format", "table", "-Q", sql], input=trace,
                                      capture_output=True, timeout=PATIENCE)
                self.assertEqual((done.stdout + done.stderr).decode(), shown)

    def test_recipes_give_what_is_shown(self):
        one_dump, two_dumps = page("guides/cookbook.md").split("## Over time")
        self.check(one_dump, trace_of("gallery_app"))
        self.check(two_dumps, trace_of("gallery_app", "gallery_app_earlier"))


class Reference(unittest.TestCase):
    def test_its_queries_give_rows(self):
        trace = trace_of("gallery_app")
        for name in "sql.md", "modules.md":
            scripts = re.findall(r"```sql\n(.*?)```", page(f"reference/{name}"), re.S)
            self.assertTrue(scripts, name)
            for sql in scripts:
                with self.subTest(sql):
                    done = subprocess.run([HEAPSQL, "-", "--format", "ndjson", "-Q", sql], input=trace,
                                          capture_output=True, timeout=PATIENCE)
                    self.assertEqual((done.returncode, done.stderr), (0, b""))
                    self.assertTrue(done.stdout)


def is_listed(definition):
    """The functions of time.conversion are described as a family. Perfetto's private names are in use."""
    is_private = definition.module.startswith("heapsql.") and definition.name.startswith("_")
    return definition.module != "time.conversion" and not is_private


class ModuleReference(unittest.TestCase):
    def test_it_names_every_module_and_all_that_they_define(self):
        words = set(re.findall(r"[\w.]+", page("reference/modules.md")))
        self.assertEqual([key for key in module_texts() if not {key, key.rpartition(".")[2]} & words], [])
        self.assertEqual([one.name for one in definitions() if is_listed(one) and one.name not in words], [])

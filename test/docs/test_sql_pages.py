"""The cookbook's queries give the results that it shows, and the module reference names what exists."""
import re
import subprocess
import unittest

from support import HEAPSQL, PATIENCE, PROJECT, data_text, encode_trace

STDLIB = PROJECT / "src/sql/stdlib"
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
        one_dump, two_dumps = page("cookbook.md").split("## Over time")
        self.check(one_dump, trace_of("gallery_app"))
        self.check(two_dumps, trace_of("gallery_app", "gallery_app_earlier"))


class ModuleReference(unittest.TestCase):
    def test_it_names_every_module_and_all_that_they_define(self):
        words = set(re.findall(r"[\w.]+", page("modules.md") + page("functions.md")))
        for module in STDLIB.rglob("*.sql"):
            key = ".".join(module.relative_to(STDLIB).with_suffix("").parts)
            self.assertTrue({key, module.stem} & words, key)
            for name in re.findall(r"^CREATE PERFETTO (?:VIEW|TABLE|MACRO) (\w+)", module.read_text(), re.M):
                self.assertTrue(name in words or name.startswith("__heapsql_"), name)

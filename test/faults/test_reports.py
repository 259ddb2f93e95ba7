"""Allocations fail while reports are made and rendered. fail_reports.c says what must hold."""
import os

from support import dumps
from support.reporting import gallery
from support.samples import FaultTest

# Each turn makes two reports, so only some are taken. 0 takes all.
SKIPPED_TURNS = os.environ.get("SKIPPED_TURNS", "58")


class Reports(FaultTest):
    def test_each_command(self):
        trace = self.write("input", gallery("_earlier"))
        for words in (["report", "page", "1"], ["top", "by", "package", "skip", "load*"],
                      ["why", "target", "Bitmap"], ["diff", "baseline", trace, "baseline-dump", "1"],
                      ["check", "max-size", "1k", "max-growth", "1%", "suppressions", "load_photo\n",
                       "assert", "SELECT name FROM heap_graph_class"]):
            with self.subTest(words[0]):
                turns, = self.drive("fail_reports", "997", SKIPPED_TURNS, trace, *words)
                self.assertGreater(turns, 100)

    def test_commands_for_hprof_dumps_and_calls(self):
        dump = dumps.sample()
        kind = dump.add_class("app/Loader")
        for _ in range(2):
            dump.root(dump.instance(dump.add_class("app/Main", loader=dump.instance(kind))))
        for trace, words in [(bytes(dump), ["threads"]), (bytes(dump), ["search", "target", "ai"]),
                             (bytes(dump), ["top", "by", "classloader"]),
                             (bytes(dump), ["top", "by", "object"]), (bytes(dump), ["dominators"]),
                             (bytes(dump), ["why", "target", "*", "without", "Loader"]),
                             (b"main;a;b 5\n", ["top", "calls", "a"])]:
            with self.subTest(words):
                turns, = self.drive("fail_reports", "997", SKIPPED_TURNS, self.write("input", trace), *words)
                self.assertGreater(turns, 20)

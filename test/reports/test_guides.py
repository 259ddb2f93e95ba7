"""The commands of the guides succeed, and print what the guides show.

`…` on a line of its own stands for any lines, and within a line for any text. All else is compared as it is,
but for the gaps between words: a column follows its widest cell, and an id's width moves a line break.
"""
import itertools
import os
import re
import subprocess

from support import HEAPSQL, PATIENCE, PROJECT, ScratchTest


def passage_pattern(lines):
    words = " ".join(lines).split()
    return r"\s*" + r"\s+".join(".+".join(map(re.escape, word.split("…"))) for word in words) + r"\n"


def shows(shown, printed):
    passages = itertools.groupby(shown, lambda line: line == "…")
    pattern = "".join(r"(?:.*\n)*" if is_cut else passage_pattern(lines) for is_cut, lines in passages)
    return bool(re.fullmatch(pattern, printed))


class Guides(ScratchTest):
    def follow(self, page, heading=""):
        (self.folder / "examples").symlink_to(PROJECT / "examples")
        self.env["PATH"] = os.path.dirname(HEAPSQL) + os.pathsep + self.env["PATH"]
        sections = (PROJECT / "docs/guides" / page).read_text("utf-8").split("\n## ")
        chosen = "".join(text for text in sections if text.startswith(heading))
        blocks = re.findall(r"```console\n(.*?)```", chosen, re.S)
        steps = re.split(r"^\$ ", "".join(blocks), flags=re.M)[1:]
        self.assertTrue(steps)
        for command, *shown in map(str.splitlines, steps):
            printed = subprocess.check_output(command, shell=True, cwd=self.folder, env=self.env,
                                              timeout=PATIENCE).decode()
            self.assertTrue(shows(shown, printed), "\n".join([command, *shown, "but it printed", printed]))

    def test_only_what_is_marked_may_differ(self):
        shown = ["…", "1. 8 B (…)", "  main"]
        self.assertTrue(shows(shown, "Title\n\n  1. 8 B  (5%)\n  main\n"))
        for printed in "1. 9 B (5%)\nmain\n", "1. 8 B (5%)\nother\nmain\n", "1. 8 B (5%)\nmain\nmore\n":
            self.assertFalse(shows(shown, printed), printed)

    def test_a_sentence_may_wrap_anywhere(self):
        shown = ["Object … is defined", "at a.js:1.", "…"]
        self.assertTrue(shows(shown, "Object 12345 is defined\n  at a.js:1.\nmore\n"))
        self.assertTrue(shows(shown, "Object 1234 is defined at\n  a.js:1.\nmore\n"))
        self.assertFalse(shows(shown, "Object 1234 is defined at a.js:1. More\n"))

    def test_a_native_leak(self):
        self.follow("leaks.md", "A native leak")

    def test_a_java_leak(self):
        self.follow("java-leak.md")

    def test_a_node_leak(self):
        self.follow("node-leak.md")

    def test_a_memory_gate(self):
        self.follow("leaks.md", "A memory gate in CI")

"""The commands of the guides succeed, and print what the guides show.

`…` on a line of its own stands for any lines, and within a line for any text. All else is compared as it is,
but for the width of a gap, which follows the widest cell of a column, and for where a sentence with an id
wraps, which follows the id's width.
"""
import os
import re
import subprocess

from support import HEAPSQL, PATIENCE, PROJECT, ScratchTest

ID_IN_SENTENCE = r"[Oo]bject …\)? \w"


def line_pattern(line):
    if line == "…":
        return r"(?:.*\n)*"
    gap = r"(?: +|\n *)" if re.search(ID_IN_SENTENCE, line) else " +"
    return " *" + gap.join(".+".join(map(re.escape, word.split("…"))) for word in line.split()) + r"\n"


def shows(shown, printed):
    unwrapped = re.sub(rf"({ID_IN_SENTENCE}.*[^.\n])\n", r"\1 ", "\n".join(shown))
    return bool(re.fullmatch("".join(map(line_pattern, unwrapped.splitlines())), printed))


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

    def test_a_sentence_with_an_id_may_wrap_anywhere(self):
        shown = ["Object … is defined", "at a.js:1.", "…"]
        self.assertTrue(shows(shown, "Object 12345 is defined\n  at a.js:1.\nmore\n"))
        self.assertTrue(shows(shown, "Object 1234 is defined at\n  a.js:1.\nmore\n"))
        self.assertFalse(shows(shown, "Object 1234 is defined at a.js:1. More\n"))

    def test_other_line_breaks_must_match(self):
        shown = ["Object … is large.", "root: a thread", "-> Item"]
        whole = "Object 7 is large.\nroot: a thread\n-> Item\n"
        self.assertTrue(shows(shown, whole))
        for old, new in (".\n", ". "), ("\n->", " ->"), ("\n->", "\n\n->"), ("a thread", "a\nthread"):
            self.assertFalse(shows(shown, whole.replace(old, new)), new)

    def test_a_native_leak(self):
        self.follow("leaks.md", "A native leak")

    def test_a_java_leak(self):
        self.follow("java-leak.md")

    def test_a_node_leak(self):
        self.follow("node-leak.md")

    def test_a_memory_gate(self):
        self.follow("leaks.md", "A memory gate in CI")

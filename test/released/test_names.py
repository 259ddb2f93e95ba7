"""Every public name of the released build, as names.txt lists them, is in today's."""
import re
from pathlib import Path

from inputs import HERE, write_inputs
from names import Build
from support import HEAPSQL, PROJECT, ScratchTest, sanitizer_runtime

DOT_ARGUMENTS = {".why": "Bitmap", ".check": "--max-size 1G", ".read": "rule.sql", ".dump": "gallery.db",
                 ".mode": "csv", ".timer": "off", ".width": "auto"}


def released(kind):
    lines = [line for line in (HERE / "names.txt").read_text().splitlines() if line.startswith(kind + " ")]
    assert lines, kind
    return lines


class Names(ScratchTest):
    maxDiff = None

    def setUp(self):
        super().setUp()
        write_inputs(self.folder)
        self.today = Build(PROJECT, Path(HEAPSQL), self.folder)

    def assert_kept(self, kind, names):
        self.assertEqual(sorted(set(released(kind)) - set(names)), [])

    def test_commands(self):
        for _, command in map(str.split, released("command")):
            self.assertRegex(self.output(command, "--help"), rf"\AUsage: heapsql {command}\b")

    def test_flags(self):
        """Each line is refused before it can run, and the reason shows how the flag was read."""
        for line in released("flag"):
            with self.subTest(line):
                words = line.split()[1:]
                if words[-1] == "VALUE":
                    self.assert_refused(words[:-1], "needs a value")
                else:
                    self.assert_refused([*words, "--no-such-flag"], "--no-such-flag is not a flag")

    def test_dot_commands(self):
        for _, name in map(str.split, released("dot")):
            with self.subTest(name):
                line = f"{name} {DOT_ARGUMENTS.get(name, '')}\n"
                self.output("interactive", "gallery", stdin=line.encode())

    def test_tables_and_columns(self):
        self.assert_kept("table", self.today.tables())

    def test_stats(self):
        self.assert_kept("stat", self.today.stats())

    def test_functions(self):
        names = self.today.functions()
        variadic = {re.sub(r"/-\d+$", "", line) for line in names}
        self.assert_kept("function", names + [line for line in released("function")
                                              if line.partition("/")[0] in variadic])

    def test_modules(self):
        self.assert_kept("module", self.today.modules())

    def test_json_keys(self):
        self.assert_kept("json", self.today.json_keys())

    def test_exports(self):
        self.assert_kept("export", self.today.exports())

    def test_python(self):
        if sanitizer_runtime():
            self.skipTest("the interpreter is not built for sanitizers")
        self.assert_kept("python", self.today.python())

"""Runs the program in a scratch folder."""
import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from .environment import HEAPSQL, PATIENCE
from .terminal import Terminal
from .traces import heap_dump


def sanitizer_runtime():
    """The path of AddressSanitizer's library, or "" if the program is built without it."""
    return "".join(re.findall(r"/\S*libasan\S*", subprocess.check_output(["ldd", HEAPSQL], text=True)))


def scratch_folder(add_cleanup, **options):
    """A new folder that lasts as long as a test (addCleanup) or a class (addClassCleanup)."""
    folder = tempfile.TemporaryDirectory(**options)
    add_cleanup(folder.cleanup)
    return Path(folder.name)


def ndjson_rows(output):
    return [tuple(json.loads(line).values()) for line in output.splitlines()]


class ScratchTest(unittest.TestCase):
    """Runs in an empty folder, which is also the home folder."""

    def setUp(self):
        self.folder = scratch_folder(self.addCleanup)
        self.env = {name: value for name, value in os.environ.items() if not name.startswith("PERFETTO_")}
        self.env.update(HOME=str(self.folder), XDG_STATE_HOME="", TERM="xterm", LC_ALL="C")

    def write(self, name, data):
        (self.folder / name).write_bytes(data)
        return name

    def heapsql(self, *arguments, stdin=b"", stdout=subprocess.PIPE):
        """Runs the program with no terminal at all."""
        return subprocess.run([HEAPSQL, *arguments], input=stdin, stdout=stdout, stderr=subprocess.PIPE,
                              cwd=self.folder, env=self.env, start_new_session=True, timeout=PATIENCE)

    def output(self, *arguments, stdin=b""):
        done = self.heapsql(*arguments, stdin=stdin)
        self.assertEqual((done.returncode, done.stderr), (0, b""))
        return done.stdout.decode(errors="surrogateescape")

    def assert_refused(self, arguments, cause, **streams):
        done = self.heapsql(*arguments, **streams)
        self.assertEqual(done.returncode, 1)
        self.assertFalse(done.stdout)
        self.assertRegex(done.stderr.decode(), r"\Aheapsql: [^\n]+\n\Z")
        self.assertIn(cause, done.stderr.decode())

    def terminal(self, *arguments, columns=200, **streams):
        terminal = Terminal([HEAPSQL, *arguments], columns, cwd=self.folder, env=self.env, **streams)
        self.addCleanup(terminal.close)
        return terminal


class ShellTest(ScratchTest):
    """Its folder holds `trace`, a small heap dump."""

    def setUp(self):
        super().setUp()
        self.write("trace", heap_dump())

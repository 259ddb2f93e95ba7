"""The commands of the guides succeed, and print the lines that the guides show, apart from their figures."""
import os
import re
import subprocess

from support import HEAPSQL, PATIENCE, PROJECT
from support.reporting import ReportTest


def without_figures(line):
    line = re.sub(r"\[[0-9a-f]{16}\]", "[fingerprint]", line)
    # A source line is no figure, and how many dumps a run has depends on the machine.
    line = re.sub(r"(?<![:\d])\d[\d,.]*( [KM]iB| B| intervals?)?", "N", line)
    return " ".join(line.split())


class Guides(ReportTest):
    def follow(self, name):
        (self.folder / "examples").symlink_to(PROJECT / "examples")
        self.env["PATH"] = os.path.dirname(HEAPSQL) + os.pathsep + self.env["PATH"]
        blocks = re.findall(r"```console\n(.*?)```", (PROJECT / "docs" / name).read_text("utf-8"), re.S)
        steps = re.split(r"^\$ ", "".join(blocks), flags=re.M)[1:]
        self.assertTrue(steps)
        for command, *shown in map(str.splitlines, steps):
            printed = subprocess.check_output(command, shell=True, cwd=self.folder, env=self.env,
                                              timeout=PATIENCE).decode()
            rest = map(without_figures, printed.splitlines())
            for line in shown:
                self.assertTrue(line == "…" or without_figures(line) in rest,
                                f"{line!r} is not in\n{printed}")
            if "exit 2" in shown:
                self.assertTrue(printed.endswith("exit 2\n"))

    def test_a_native_leak(self):
        self.follow("native-leak.md")

    def test_a_java_leak(self):
        self.follow("java-leak.md")

    def test_a_memory_gate(self):
        self.follow("memory-gate.md")

"""What the tests of the profilers' files share."""
import re
import subprocess
from pathlib import Path

from support import PATIENCE, ndjson_rows, scratch_folder
from support.reporting import ReportTest, pick

SHOP = Path(__file__).resolve().with_name("shop.cc")


def build_shop(program, *flags):
    subprocess.run(["c++", "-g", "-O1", "-fno-builtin", "-o", program, SHOP, *flags], check=True)
    return program


def numbers(pattern, text):
    return [int(group.replace(",", "")) for group in re.search(pattern, text, re.M).groups()]


class ProfileTest(ReportTest):
    def tool(self, *command, **variables):
        """Runs a profiler or its viewer, and gives all that it prints."""
        done = subprocess.run(command, cwd=self.folder, env={**self.env, **variables}, text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=PATIENCE)
        self.assertEqual(done.returncode, 0, done.stdout)
        return done.stdout

    def rows(self, name, sql):
        done = self.heapsql("query", "--format=ndjson", name, "INCLUDE PERFETTO MODULE heapsql.dumps; " + sql)
        self.assertEqual(done.returncode, 0, done.stderr)
        return ndjson_rows(done.stdout)

    def top(self, name, *flags, key="size"):
        return dict(pick(self.heap("top", name, "-n", "1000", *flags)["rows"], "name", key))

    def damage(self, data):
        return [name for name, in self.rows(self.write("damaged", data), "SELECT name FROM trace_damage")]

    def assert_gate_tells(self, short_run, long_run, function):
        """The longer run has leaked megabytes more in the function."""
        gate = "--max-growth", "100K", "--baseline", short_run
        self.json("check", short_run, *gate)
        self.json("check", long_run, *gate, exit_code=2)
        self.assertRegex(self.heap("diff", short_run, long_run)["grown"][0]["stack"], rf"^{function} \(")
        self.assertIn(function, self.output("why", long_run, function))


class ShopTest(ProfileTest):
    @classmethod
    def setUpClass(cls):
        cls.shop = build_shop(scratch_folder(cls.addClassCleanup) / "shop")

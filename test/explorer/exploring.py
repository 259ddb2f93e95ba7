"""What the explorer's tests share: real traces, running servers, and the same questions in SQL."""
import atexit
import functools
import subprocess
import unittest

from support import HEAPSQL, PATIENCE, PROJECT, ndjson_rows, scratch_folder
from support.browser import InBrowser

PLACEHOLDER = b"Placeholder_for_a_name_that_no_compiler_would_take"
# A JVM's name has slashes where the source has dots.
JVM_ATTACK = "</script><img src=x onerror=document.title=1>".ljust(len(PLACEHOLDER), "_")
JVM_ATTACK_SHOWN = JVM_ATTACK.replace("/", ".")
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n"


def made_by(*commands):
    folder = scratch_folder(atexit.register)
    for command in commands:
        subprocess.run(command, cwd=folder, check=True, timeout=PATIENCE)
    return folder


@functools.cache
def jvm_dumps():
    """The later and the earlier."""
    folder = made_by(["javac", "-d", ".", PROJECT / "test/explorer/Market.java"],
                     ["java", "-cp", ".", "Market"])
    paths = folder / "after.hprof", folder / "before.hprof"
    for path in paths:
        path.write_bytes(path.read_bytes().replace(PLACEHOLDER, JVM_ATTACK.encode()))
    return paths


@functools.cache
def recordings():
    """Of a program that leaks, and of the same when it is mended."""
    folder = made_by(["cc", "-g", "-o", "server", PROJECT / "examples/leaks/server.c"],
                     [HEAPSQL, "record", "--every", "50ms", "-o", "leak", "./server"],
                     [HEAPSQL, "record", "-o", "fixed", "./server", "--fixed"])
    return folder / "leak", folder / "fixed"


@functools.cache
def snapshots():
    folder = made_by(["node", PROJECT / "examples/leaks/shop.js", "before", "after"])
    return folder / "after", folder / "before"


def serve(add_cleanup, *arguments, **options):
    """Gives the process, with its `url`. It must stop cleanly, unless the test has waited for it."""
    server = subprocess.Popen([HEAPSQL, "ui", *([] if "env" in options else ["--no-browser"]), *arguments],
                              stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                              **{"stdin": subprocess.DEVNULL, **options})

    def stop():
        with server:
            if server.returncode is None:
                server.terminate()
                assert server.wait(PATIENCE) == 0, server.stderr.read().decode()

    add_cleanup(stop)
    server.url = server.stdout.readline().decode().strip()
    return server


class ExplorerTest(InBrowser, unittest.TestCase):
    """`traces()` gives the trace, and maybe an earlier one, that all tests of the class explore."""

    @classmethod
    def setUpClass(cls):
        cls.paths = cls.traces()
        cls.url = serve(cls.addClassCleanup, *cls.paths).url

    def open(self, address=""):
        self.browser.get(f"{self.url}#/{address}")
        self.settle()

    def sql(self, query, *modules):
        """By the command line, which shares nothing with the page but the library."""
        includes = "".join(f"INCLUDE PERFETTO MODULE heapsql.{module};" for module in modules)
        attached = [f"--attach=before={path}" for path in self.paths[1:]]
        return ndjson_rows(
            subprocess.run([HEAPSQL, self.paths[0], *attached, "--format=ndjson", "-Q", includes + query],
                           check=True, capture_output=True, text=True).stdout)

    def value(self, query, *modules):
        return self.sql(query, *modules)[0][0]

    def stats(self, within="main"):
        return self.browser.execute_script(
            """const stats = [...document.querySelectorAll(arguments[0] + ' .stats > div')];
               return Object.fromEntries(stats.map(stat =>
                 [stat.firstChild.textContent, Number(stat.querySelector('data').value)]))""", within)

    def type(self, selector, text):
        self.all(selector)[0].send_keys(text)
        self.settle()

    def focus(self, selector):
        self.browser.execute_script("arguments[0].focus()", self.all(selector)[0])

    def back(self):
        self.browser.back()
        self.settle()

    def reload(self):
        self.browser.refresh()
        self.settle()

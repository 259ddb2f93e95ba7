"""The report commands with --remote, over a socket and over HTTP."""
import re
import stat

from support.reporting import MIB, encode, graph, process, profile
from support.serving import ServerTest

TOKEN = b"0123456789abcdefghijklmn\n"
FORMATS = ("table", "markdown", "json", "csv", "ndjson")


def app(count):
    return encode(process(7, "app"), graph({"cache": ("app.Entry", count, 4096)}),
                  profile({"main;load": count * MIB}))


class OverSocket(ServerTest):
    def serve(self, *flags):
        self.start("server", "unix", "--name", "big", *flags).stdout.readline()
        return ["--remote", "big"]

    def setUp(self):
        super().setUp()
        self.write("trace", app(30))
        self.write("earlier", app(10))
        self.remote = self.serve("--attach", "old=earlier", "trace")

    def assert_as_local(self, command, *arguments, exit_code=0):
        before, after = (arguments, ()) if command == "diff" else ((), arguments)
        local = self.heapsql(command, "--attach", "old=earlier", *before, "trace", *after)
        remote = self.heapsql(command, *self.remote, *arguments)
        self.assertEqual((remote.returncode, remote.stdout, remote.stderr),
                         (exit_code, local.stdout, local.stderr))
        return remote.stdout.decode()

    def test_each_command_prints_what_a_local_run_does(self):
        for arguments in (["report"], ["top", "--by", "stack"], ["why", "app.Entry"], ["diff", "old"]):
            with self.subTest(arguments):
                self.assertIn("app.Main.cache", self.assert_as_local(*arguments, "--heap", "java"))
        self.assertIn("app.Entry", self.assert_as_local("show", "Main.cache", "--offset", "1"))

    def test_every_format(self):
        for name in FORMATS:
            self.assertIn("load", self.assert_as_local("top", "--heap", "libc.malloc", "--format", name))
        self.assertIn("SELECT", self.assert_as_local("top", "--show-sql"))

    def test_the_exit_code_is_the_checks(self):
        self.assert_as_local("check", "--max-size", "1GB")
        self.assert_as_local("check", "--max-size", "1MB", exit_code=2)
        self.assert_as_local("check", "--baseline", "old", "--max-growth", "5%", exit_code=2)
        self.assert_as_local("why", "app.Entyr", exit_code=1)

    def test_the_client_reads_the_files_of_a_check(self):
        self.write("allowed", b"load\n")
        self.assert_as_local("check", "--max-size", "1MB", "--suppressions", "allowed")
        done = self.heapsql("check", *self.remote, "--assert", "-", stdin=b"SELECT 41 + 1 AS answer")
        self.assertEqual(done.returncode, 2)
        self.assertIn(b"answer = 42", done.stdout)

    def test_the_client_writes_the_page_and_the_junit_report_for_its_owner(self):
        self.assertEqual(self.output("report", *self.remote, "--html", "page.html"), "")
        self.assertIn('"layout":"flame"', (self.folder / "page.html").read_text())
        done = self.heapsql("check", *self.remote, "--max-size", "1MB", "--junit", "junit.xml")
        self.assertEqual(done.returncode, 2)
        self.assertIn("failures='1'", (self.folder / "junit.xml").read_text())
        for name in "page.html", "junit.xml":
            self.assertEqual(stat.S_IMODE((self.folder / name).stat().st_mode), 0o600)

    def test_the_server_touches_no_file_for_a_client(self):
        self.assert_refused(["diff", *self.remote, "earlier"], "no trace is attached as 'earlier'")
        self.write("write.sql", b"ATTACH 'made.db' AS made; CREATE TABLE made.t(x); SELECT 1 WHERE 0")
        self.assertEqual(self.heapsql("check", *self.remote, "--assert", "write.sql").returncode, 1)
        self.assertFalse((self.folder / "made.db").exists())

    def test_wrong_usage(self):
        for arguments, cause in ((["top", "trace"], "takes the place of the trace"),
                                 (["diff", "old", "trace"], "takes the place of the trace"),
                                 (["top", "--strict"], "does not apply"), (["why"], "is named"),
                                 (["top", "--symbols=."], "does not apply"), (["top", "-n0"], "--limit")):
            self.assert_refused([*arguments, *self.remote], cause)
        self.assert_refused(["top", "--token-file=token", "trace"], "does not apply")


class OverHttp(OverSocket):
    def serve(self, *flags):
        (self.folder / self.write("token", TOKEN)).chmod(0o600)
        server = self.start("server", "http", "--port=0", "--token-file=token", *flags)
        port = re.search(rb"127\.0\.0\.1:(\d+)", server.stderr.readline())[1].decode()
        return ["--remote", f"http://127.0.0.1:{port}", "--token-file=token"]

    def test_it_needs_the_token(self):
        self.assert_refused(["report", *self.remote[:2]], "the token is missing or wrong")

"""server unix, server kill and query --remote, and the RPC stream that they speak."""
import os
import signal
import socket
import stat
import subprocess
import unittest

from support import HEAPSQL, HOSTILE, PATIENCE, counting, field, heap_dump, literal, varint
from support.serving import BYTES, STALLING, Result, ServerTest, decode

ANSWER = '"bytes"\n48\n'
APPEND, FINISH, QUERY, METRIC, RESTORE, STATUS, RESET, PACKAGE, STATEMENT = 1, 2, 3, 5, 7, 10, 11, 13, 20


def request(method, *fields, seq=0):
    return field(1, field(1, seq) + field(2, method) + b"".join(fields))


def query(sql):
    return request(QUERY, field(103, field(1, sql.encode())))


class Remote(ServerTest):
    def serve(self, *flags):
        server = self.start("server", "unix", *flags, "trace")
        self.announcement = server.stdout.readline().decode()
        return server

    def setUp(self):
        super().setUp()
        self.server = self.serve("--name", "big")
        self.path = self.folder / "perfetto/big.sock"

    def ask(self, sql, server="big"):
        return self.output("query", "--remote", server, sql)

    def test_the_announcement(self):
        self.assertEqual(self.announcement, f"perfetto-session pid={self.server.pid} session=big "
                                            f"socket-path={self.path} idle-timeout=1800000ms\n")

    def test_output_and_errors_are_those_of_a_local_query(self):
        values = f"-1 AS i, 0.1 AS r, NULL AS n, x'' AS e, x'00ff' AS b, {literal(HOSTILE + bytes(1))} AS t"
        scripts = [(f"SELECT {values}; SELECT 1 AS none WHERE 0; {BYTES}; -- done", name)
                   for name in ("csv", "json", "ndjson", "table", "markdown")]
        scripts += [(sql, "csv") for sql in (
            counting("i, 'r' || i", 50000), f"{BYTES};\nSELECT oops;\n{BYTES}", "-- nothing\n",
            ";;SELECT 1;;", "SELECT 1 AS suppress_query_output; SELECT 2", "SELECT 1; SELECT 'open",
            counting("iif(i < 9, i, abs(-9223372036854775807 - 1))"))]
        for sql, name in scripts:
            with self.subTest((sql, name)):
                local = self.heapsql("query", "--format", name, "trace", sql)
                remote = self.heapsql("query", "--format", name, "--remote", "big", sql)
                self.assertEqual((remote.returncode, remote.stdout, remote.stderr),
                                 (local.returncode, local.stdout, local.stderr))

    def test_each_way_to_give_the_sql_and_the_server(self):
        self.write("q.sql", b"\xef\xbb\xbf" + BYTES.encode() + b";\r\n")
        self.assertEqual(self.output("query", "--remote=big", "-f", "q.sql"), ANSWER)
        self.assertEqual(self.output("--remote", "big", "query", stdin=BYTES.encode()), ANSWER)
        self.assertEqual(self.ask(BYTES, str(self.path)), ANSWER)

    def test_tables_last_between_queries(self):
        self.assertEqual(self.ask(f"CREATE PERFETTO TABLE t AS {BYTES}"), "")
        self.assertEqual(self.ask("SELECT * FROM t"), ANSWER)

    def test_sql_cannot_touch_files(self):
        for sql in ("ATTACH 'made' AS other", "VACUUM INTO 'made'"):
            self.assertEqual(self.heapsql("query", "--remote=big", sql).returncode, 1)
        self.assertFalse((self.folder / "made").exists())

    def test_only_the_owner_has_the_socket(self):
        self.assertEqual([stat.S_IMODE(path.stat().st_mode) for path in (self.path, self.path.parent)],
                         [0o600, 0o700])

    @unittest.skipUnless(os.geteuid() == 0, "only root can act as another user")
    def test_another_user_is_turned_away_even_if_the_socket_is_opened_up(self):
        for path in (self.folder, self.path.parent, self.path):
            path.chmod(0o777)
        with socket.socket(socket.AF_UNIX) as connection:
            os.seteuid(65534)
            try:
                connection.connect(str(self.path))
            finally:
                os.seteuid(0)
            connection.settimeout(PATIENCE)
            self.assertEqual(connection.recv(1), b"")

    def test_a_query_stops_when_its_client_is_interrupted(self):
        command = [HEAPSQL, "query", "--remote", "big", f"{BYTES}; {STALLING}"]
        with subprocess.Popen(command, env=self.env, stdout=subprocess.PIPE) as client:
            self.assertEqual(client.stdout.read(len(ANSWER)).decode(), ANSWER)
            client.terminate()
        self.assertEqual(self.ask(BYTES), ANSWER)

    def test_clients_that_stall_hold_up_no_one(self):
        with socket.socket(socket.AF_UNIX) as cut, socket.socket(socket.AF_UNIX) as slow:
            for connection, data in ((cut, query(BYTES)[:-3]), (slow, query(counting("i")))):
                connection.connect(str(self.path))
                connection.sendall(data)
            slow.recv(1)
            self.assertEqual(self.ask(BYTES), ANSWER)

    def test_kill_returns_once_the_name_is_free(self):
        self.assertEqual(self.output("server", "kill", "big"), "")
        self.assertFalse(self.path.exists())
        self.assertEqual(self.server.wait(PATIENCE), 0)
        for arguments in (["server", "kill", "big"], ["query", "--remote=big", BYTES]):
            self.assert_refused(arguments, "no server 'big'")

    def test_a_name_is_taken_from_a_dead_server_but_not_from_a_live_one(self):
        self.assert_refused(["server", "unix", "--name=big", "trace"], "already running")
        self.assertEqual(self.ask(BYTES), ANSWER)
        self.server.send_signal(signal.SIGKILL)
        self.server.wait(PATIENCE)
        self.serve("--name=big")
        self.assertEqual(self.ask(BYTES), ANSWER)


class Starting(ServerTest):
    def test_a_daemon_is_ready_when_its_command_returns(self):
        self.assertIn("session=d ", self.output("server", "unix", "--name=d", "--daemonize", "trace"))
        self.addCleanup(self.output, "server", "kill", "d")
        self.assertEqual(self.output("query", "--remote=d", BYTES), ANSWER)

    def test_a_failed_start_leaves_no_socket(self):
        for flags in ([], ["--daemonize"]):
            self.assert_refused(["server", "unix", "--path=s.sock", *flags, "nope"], "nope: cannot open")
            self.assertFalse((self.folder / "s.sock").exists())

    def test_an_idle_server_stops_and_removes_its_socket(self):
        announcement = self.output("server", "unix", "--path=s.sock", "--idle-timeout=50ms")
        self.assertIn("idle-timeout=50ms", announcement)
        self.assertFalse((self.folder / "s.sock").exists())

    def test_wrong_usage(self):
        for arguments, cause in (
            (["server", "unix", "--name=../up"], "cannot name a server"),
            (["server", "unix", "--name=" + "n" * 65], "cannot name a server"),
            (["server", "unix", "--path=" + "p" * 200], "must have 1 to"),
            (["server", "unix", "--path=trace"], "no socket is in the way"),
            (["server", "unix", "--name=a", "--path=b"], "not both"),
            (["server", "unix", "--port=1"], "--port does not apply"),
            (["server", "kill"], "needs a server's name"),
            (["query", "--remote=a", "trace", BYTES], "give only the SQL"),
            (["query", "--remote=a", "--memory-limit=1G", BYTES], "does not apply to --remote"),
            (["query", "--remote=localhost:port", BYTES], "http://HOST:PORT"),
            (["--remote=a", "-Q", BYTES], "heapsql query --remote"), (["--stdiod", "-"], "cannot both"),
        ):
            with self.subTest(arguments):
                self.assert_refused(arguments, cause)
        self.assertEqual((self.folder / "trace").read_bytes(), heap_dump())


class Stream(ServerTest):
    def replies(self, *requests, code=0):
        done = self.heapsql("server", "stdio", "trace", stdin=b"".join(requests))
        self.assertEqual(done.returncode, code, done.stderr)
        return [decode(reply) for reply in decode(done.stdout)[1]]

    def test_a_session_from_reset_to_restore(self):
        trace = heap_dump(process=b"sent")
        view = b"CREATE PERFETTO VIEW v AS SELECT name FROM process WHERE pid = 7"
        module = field(1, b"mine.a") + field(2, view)
        methods = [RESET, APPEND, APPEND, FINISH, PACKAGE, QUERY, RESTORE, QUERY, STATUS, METRIC]
        replies = self.replies(
            request(RESET, seq=5), request(APPEND, field(101, trace[:9]), seq=6),
            request(APPEND, field(101, trace[9:]), seq=7), request(FINISH, seq=8),
            request(PACKAGE, field(108, field(1, b"mine") + field(2, module))),
            query("INCLUDE PERFETTO MODULE mine.a; SELECT * FROM v"), request(RESTORE),
            query("SELECT * FROM v"), request(STATUS),
            request(METRIC, field(105, field(1, b"unsymbolized_frames") + field(2, 1))))
        self.assertEqual([(reply[1][0], reply[3][0]) for reply in replies], list(enumerate(methods)))
        self.assertEqual((replies[1][201], replies[3][212], replies[4][211]), ([b""],) * 3)
        self.assertEqual(Result(replies[5][203][0]).rows, [("sent",)])
        self.assertIn("no such table", Result(replies[7][203][0]).error)
        self.assertEqual(decode(replies[8][210][0])[3], [14])
        self.assertEqual(decode(replies[9][205][0])[3], [b"unsymbolized_frames {\n}"])

    def test_statements_run_one_at_a_time(self):
        sql = b"SELECT 1;\nSELECT oops; SELECT 3; -- end"
        requests = [request(STATEMENT, field(115, field(1, sql) + field(2, at))) for at in (0, 9, 22, 32, 99)]
        results = [decode(reply[219][0]) for reply in self.replies(*requests)]
        self.assertEqual([(Result(result[1][0]).rows, result[2], result[3]) for result in results[0:3:2]],
                         [([(1,)], [9], [1]), ([(3,)], [32], [1])])
        self.assertRegex(Result(results[1][1][0]).error, r"(?s)line 2.*oops")
        self.assertEqual((Result(results[3][1][0]).error, results[3][3]), ("", [0]))
        self.assertIn("past the end", Result(results[4][1][0]).error)

    def test_requests_that_are_refused_do_not_end_the_stream(self):
        stray_module = field(108, field(1, b"mine") + field(2, field(1, b"other.a")))
        replies = self.replies(request(99), request(QUERY), request(PACKAGE, stray_module), query(BYTES))
        self.assertEqual(replies[0][4], [99])
        self.assertIn("malformed", Result(replies[1][203][0]).error)
        self.assertIn(b"must start with", replies[2][211][0])
        self.assertEqual(Result(replies[3][203][0]).rows, [(48,)])

    def test_a_broken_stream_ends_with_a_fatal_error(self):
        for data, cause in ((b"GET / HTTP/1.1\r\n", b"not an RPC stream"),
                            (b"\x0a" + b"\xff" * 11, b"not an RPC stream"),
                            (b"\x0a" + varint((64 << 20) + 1), b"64 MiB"), (query(BYTES)[:-1], b"cut off"),
                            (field(1, b"\xff"), b"malformed"), (request(STATUS, seq=3), b"(ERR:rpc_seq)")):
            with self.subTest(data):
                first, last = self.replies(request(STATUS, seq=1), data, code=1)
                self.assertEqual(first[3], [STATUS])
                self.assertIn(cause, last[5][0])

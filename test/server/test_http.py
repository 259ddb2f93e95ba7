"""The HTTP RPC, through a small client of our own. Every request goes to a server that the test started."""
import gzip
import http.client
import io
import json
import re
import socket
import zipfile

from support import PATIENCE, counting, cut_trace, field, heap_dump, heap_profile
from support.serving import BYTES, STALLING, Result, ServerTest, decode

LARGEST = 64 << 20
PROCESS = "SELECT name FROM process WHERE pid = 7"


class Client:
    def __init__(self, port):
        self.port = port
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE)

    def send(self, path, body=None, headers={}, method=None):
        self.connection.request(method or ("GET" if body is None else "POST"), path, body, headers)
        return self.connection.getresponse()

    def call(self, path, body=None):
        with self.send(path, body) as response:
            assert (response.status, response.headers["Content-Type"]) == (200, "application/x-protobuf")
            return response.read()

    def load(self, trace, piece_size=1 << 20):
        """Returns the first error."""
        for at in range(0, len(trace), piece_size):
            for error in decode(self.call("/parse", trace[at:at + piece_size]))[2]:
                return error.decode()
        return b"".join(decode(self.call("/notify_eof"))[1]).decode()

    def query(self, sql):
        return Result(self.call("/query", field(1, sql.encode())))

    def rows(self, sql):
        result = self.query(sql)
        assert not result.error, result.error
        return result.rows


class HttpTest(ServerTest):
    def serve(self, *arguments):
        self.server = self.start(*arguments)
        self.banner = self.server.stderr.readline().decode()
        return self.connect(int(re.search(r"listening on .*http://127\.0\.0\.1:(\d+)", self.banner)[1]))

    def serve_trace(self, *flags):
        return self.serve("server", "http", "--port=0", *flags, "trace")

    def connect(self, port):
        client = Client(port)
        self.addCleanup(client.connection.close)
        return client

    def raw(self, client, request):
        connection = socket.create_connection(("127.0.0.1", client.port), PATIENCE)
        self.addCleanup(connection.close)
        connection.sendall(request)
        return connection

    def status_of(self, client, request):
        with self.raw(client, request).makefile("rb") as reply:
            return int(reply.readline().split()[1])


def post_head(path, size):
    return b"POST %s HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n" % (path, size)


def query_request(sql):
    body = field(1, sql.encode())
    return post_head(b"/query", len(body)) + body


class Loading(HttpTest):
    def test_the_steps_of_perfettos_client(self):
        client = self.serve("-D", "--http-port", "0", "--no-ftrace-raw")
        status = decode(client.call("/status"))
        self.assertEqual((status[1], status[3]), ([b""], [14]))
        self.assertEqual(client.rows(BYTES), [(None,)])
        first_socket = client.connection.sock
        self.assertEqual(client.load(heap_dump(), piece_size=7), "")
        self.assertEqual(client.rows(BYTES), [(48,)])
        self.assertEqual(decode(client.call("/status"))[1], [b"Unnamed trace (0 MB)"])
        self.assertIs(client.connection.sock, first_socket)

    def test_each_trace_starts_afresh_and_has_the_packages(self):
        (self.folder / "mine").mkdir()
        self.write("mine/names.sql", f"CREATE PERFETTO VIEW names AS {PROCESS};".encode())
        client = self.serve_trace("--add-sql-package", "mine")
        self.assertEqual(decode(client.call("/status"))[1], [b"trace (0 MB)"])
        archive = io.BytesIO()
        with zipfile.ZipFile(archive, "w") as files:
            files.writestr("inner", heap_dump(process=b"zip"))
        sql = "INCLUDE PERFETTO MODULE mine.names; CREATE TABLE t AS SELECT * FROM names; SELECT * FROM t"
        for name, trace in (("gz", gzip.compress(heap_dump(process=b"gz"))), ("zip", archive.getvalue()),
                            ("com.example.app", cut_trace())):
            for piece_size in (3, 1000):
                self.assertEqual(client.load(trace, piece_size), "")
                self.assertEqual(client.rows(sql), [(name,)])

    def test_a_trace_that_cannot_load_fails_every_query_until_the_next(self):
        client = self.serve_trace()
        error = client.load(b"\x89PNG\r\n\x1a\n" * 9)
        self.assertIn("cannot be loaded", error)
        self.assertEqual(client.query(BYTES).error, error)
        self.assertEqual(client.load(heap_profile()), "")
        self.assertEqual(client.rows("SELECT sum(size) FROM heap_profile_allocation"), [(4096,)])

    def test_a_query_in_mid_load_is_refused_and_the_load_goes_on(self):
        client = self.serve_trace()
        client.call("/parse", heap_dump()[:9])
        self.assertIn("still being sent", client.query(BYTES).error)
        client.load(heap_dump()[9:])
        self.assertEqual(client.rows(BYTES), [(48,)])

    def test_a_mapping_applies_to_the_traces_that_are_sent(self):
        client = self.serve("-D", "--http-port=0", "--mapping", self.write("map", b"com.Crate -> Box:\n"))
        for _ in range(2):
            client.load(heap_dump())
            self.assertEqual(client.rows("SELECT deobfuscated_name FROM heap_graph_class"), [("com.Crate",)])


class Queries(HttpTest):
    def setUp(self):
        super().setUp()
        self.client = self.serve_trace()

    def test_every_type_of_cell(self):
        result = self.client.query("SELECT -1 AS i, 0.5 AS r, NULL AS n, 'é' AS t, '' AS e, x'00ff' AS b, "
                                   "x'' AS z, 'a' || char(0) || 'b' AS cut")
        self.assertEqual(result.names, ["i", "r", "n", "t", "e", "b", "z", "cut"])
        self.assertEqual(result.rows, [(-1, 0.5, None, "é", "", b"\0\xff", b"", "a")])

    def test_only_the_last_statement_gives_rows(self):
        result = self.client.query("SELECT 1; CREATE TABLE t(a);\n SELECT 2 AS b; -- done")
        self.assertEqual((result.names, result.rows), (["b"], [(2,)]))
        self.assertEqual([result.fields[number] for number in (4, 5, 6)], [[3], [2], [b"SELECT 2 AS b"]])
        self.assertEqual(self.client.query("SELECT 1; DROP TABLE t").names, [])
        self.assertEqual(self.client.query("SELECT 1 AS a WHERE 0").names, ["a"])

    def test_a_big_result_comes_in_batches_of_whole_rows(self):
        result = self.client.query(counting("i, 'r' || i, i / 2.0", 30000))
        self.assertGreater(len(result.batches), 1)
        self.assertEqual(result.rows, [(i, f"r{i}", i / 2) for i in range(1, 30001)])

    def test_errors_travel_in_the_result(self):
        for sql, cause in (("SELECT nope", "no such column"), ("", "No valid SQL"), ("SELECT\0 1", "NUL")):
            self.assertIn(cause, self.client.query(sql).error)
        self.assertIn("malformed", Result(self.client.call("/query", b"\x0a\x05ab")).error)
        late = self.client.query(counting("iif(i < 20000, i, abs(-9223372036854775807 - 1))"))
        self.assertEqual((len(late.rows), "overflow" in late.error), (19999, True))

    def test_clients_share_their_tables_until_they_are_restored(self):
        self.client.rows("CREATE PERFETTO TABLE t AS SELECT 5 AS a")
        other = self.connect(self.client.port)
        self.assertEqual(other.rows("SELECT a FROM t"), [(5,)])
        self.assertEqual(other.call("/restore_initial_tables"), b"")
        self.assertIn("no such table", self.client.query("SELECT a FROM t").error)
        self.assertEqual(self.client.rows(BYTES), [(48,)])

    def test_sql_cannot_touch_files(self):
        before = sorted(self.folder.iterdir())
        for start_over in (lambda: None, lambda: self.client.call("/restore_initial_tables"),
                           lambda: self.client.load(heap_dump())):
            start_over()
            for sql in ("ATTACH 'made' AS other", "VACUUM INTO 'made'", "SELECT load_extension('./trace')",
                        "PRAGMA temp_store_directory = '.'", "SELECT readfile('trace')",
                        "SELECT writefile('made', 'x')"):
                self.assertTrue(self.client.query(sql).error, sql)
        self.assertEqual(sorted(self.folder.iterdir()), before)

    def test_metrics_are_those_of_the_command_line(self):
        names = field(1, b"java_heap_stats") + field(1, b"java_heap_histogram")
        for code, name, number, end in ((0, "binary", 1, b""), (1, "text", 3, b"\n"), (2, "json", 4, b"\n")):
            printed = self.heapsql("metrics", "--run=java_heap_stats,java_heap_histogram", "--output", name,
                                   "trace")
            result = decode(self.client.call("/compute_metric", names + field(2, code)))
            self.assertEqual((list(result), result[number][0] + end), ([number], printed.stdout))
        self.assertEqual(len(json.loads(result[4][0])), 2)
        for request, cause in ((field(1, b"nope"), b"Unknown metric nope"), (names + field(2, 9), b"format"),
                               (b"\xff", b"malformed")):
            self.assertIn(cause, decode(self.client.call("/compute_metric", request))[2][0])

    def test_the_stream_is_served_too(self):
        request = field(1, field(2, 3) + field(103, field(1, BYTES.encode())))
        replies = decode(self.client.call("/rpc", request * 2))[1]
        self.assertEqual([Result(decode(reply)[203][0]).rows for reply in replies], [[(48,)]] * 2)

    def test_what_is_not_supported_says_so(self):
        self.assertIn(b"summaries", decode(self.client.call("/trace_summary", b""))[3][0])
        self.assertEqual(self.client.call("/enable_metatrace"), b"")
        self.assertIn(b"metatrace", decode(self.client.call("/disable_and_read_metatrace"))[2][0])
        with self.client.send("/") as response:
            self.assertIn(b"heapsql", response.read())
        with self.client.send("/export", field(1, 1)) as response:
            self.assertEqual(response.status, 501)
            self.assertRaises(http.client.IncompleteRead, response.read)
        self.assertEqual(self.client.rows(BYTES), [(48,)])


class BadRequests(HttpTest):
    """After each test, the server must still answer about the trace that it started with."""

    def setUp(self):
        super().setUp()
        self.client = self.serve_trace("--additional-cors-origins", "http://a.test,http://b.test",
                                       "--additional-hosts=box.test")

    def tearDown(self):
        self.assertEqual(self.connect(self.client.port).rows(BYTES), [(48,)])

    def try_to_create(self, headers):
        """Returns the response, and whether the SQL ran."""
        with self.client.send("/query", field(1, b"CREATE TABLE t(a)"), headers) as response:
            response.read()
        return response, not self.client.query("DROP TABLE t").error

    def test_foreign_origins_and_hosts_run_nothing(self):
        for name, values in {
            "Origin": ("https://evil.test", "null", "", "https://ui.perfetto.dev.evil.test",
                       "http://a.test:1", "http://a.test,http://b.test",
                       f"http://localhost:{self.client.port}"),
            "Host": ("evil.test", "localhost.evil.test:80", "127.0.0.1.evil.test", "localhost:80@evil.test",
                     "192.0.2.1", "[::1", "[::1]x", ""),
            "Sec-Fetch-Site": ("cross-site", "same-site"),
        }.items():
            for value in values:
                with self.subTest((name, value)):
                    response, has_run = self.try_to_create({name: value})
                    self.assertEqual((response.status, has_run), (403, False))
                    self.assertNotIn("Access-Control-Allow-Origin", response.headers)

    def test_allowed_origins_and_hosts(self):
        for origin in ("https://UI.perfetto.dev", "http://a.test", "http://b.test"):
            response, has_run = self.try_to_create({"Origin": origin, "Sec-Fetch-Site": "cross-site"})
            self.assertEqual((response.headers["Access-Control-Allow-Origin"], has_run), (origin, True))
        for host in ("LOCALHOST", "localhost:1", "[::1]:9001", "box.test:80"):
            self.assertTrue(self.try_to_create({"Host": host})[1], host)

    def test_a_preflight_names_only_an_allowed_origin(self):
        for origin, named in (("http://a.test", "http://a.test"), ("http://evil.test", None)):
            with self.client.send("/query", headers={"Origin": origin}, method="OPTIONS") as response:
                self.assertEqual(response.status, 204)
                self.assertEqual(response.headers["Access-Control-Allow-Origin"], named)

    def test_an_oversized_request_is_refused_before_its_body(self):
        for size in (LARGEST + 1, 1 << 63, 1 << 80):
            self.assertIn(self.status_of(self.client, post_head(b"/parse", size)), (400, 413))
        self.assertEqual(self.status_of(self.client, post_head(b"/query", LARGEST + 1)), 413)
        self.assertEqual(self.status_of(self.client, b"GET / HTTP/1.1\r\nX: " + b"x" * 300000), 431)

    def test_the_largest_request_is_served(self):
        request = field(1, BYTES.encode())
        padding = field(3, bytes(LARGEST - len(request) - 5))
        self.assertEqual(len(request + padding), LARGEST)
        self.assertEqual(Result(self.client.call("/query", request + padding)).rows, [(48,)])

    def test_a_cut_request_has_no_effect(self):
        whole = post_head(b"/parse", len(heap_profile())) + heap_profile()
        for size in range(1, len(whole), 9):
            with self.raw(self.client, whole[:size]) as connection:
                connection.shutdown(socket.SHUT_WR)
                self.assertEqual(connection.recv(100), b"")

    def test_wrong_paths_methods_and_framing(self):
        for request, status in ((b"GET /nope HTTP/1.1\r\n\r\n", 404), (b"GET /status/ HTTP/1.1\r\n\r\n", 404),
                                (b"GET /parse HTTP/1.1\r\n\r\n", 405),
                                (b"POST /parse HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n", 411),
                                (b"POST /parse HTTP/1.1\r\nContent-Length: x\r\n\r\n", 400)):
            self.assertEqual(self.status_of(self.client, request), status, request)

    def test_clients_that_stall_hold_up_no_one(self):
        self.raw(self.client, post_head(b"/parse", 100) + b"half")
        self.assertEqual(self.raw(self.client, query_request(counting("i"))).recv(4), b"HTTP")

    def test_a_query_stops_when_its_client_leaves(self):
        with self.raw(self.client, query_request(STALLING)) as connection:
            self.assertEqual(connection.recv(4), b"HTTP")

    def test_a_new_trace_ends_a_result_that_is_being_read(self):
        with self.client.send("/query", field(1, counting("printf('%.999c', 'x')").encode())) as response:
            self.connect(self.client.port).load(heap_dump())
            self.assertIn("reset the server", Result(response.read()).error)


class Listening(HttpTest):
    def test_the_default_is_loopback_only(self):
        self.serve_trace()
        self.assertLessEqual(set(re.findall(r"http://(\S+):", self.banner)), {"127.0.0.1", "[::1]"})

    def test_a_port_in_use_is_a_failure(self):
        with socket.create_server(("127.0.0.1", 0)) as taken:
            port = str(taken.getsockname()[1])
            self.assert_refused(["-D", "--http-port", port], f"127.0.0.1:{port}: Address already in use")

    def test_an_idle_server_stops(self):
        client = self.serve_trace("--ip-address=127.0.0.1", "--idle-timeout=1s")
        self.raw(client, post_head(b"/parse", 100) + b"half")
        self.assertEqual(self.server.wait(PATIENCE), 0)

    def test_wrong_usage(self):
        for arguments, cause in (
            (["server"], "needs unix, http, stdio or kill"),
            (["server", "http", "--port=65536"], "from 0 to"),
            (["server", "http", "--port=0", "missing"], "missing: cannot open"),
            (["server", "http", "--name=a"], "--name does not apply"),
            (["server", "http", "--idle-timeout=soon"], "needs a time"),
            (["-D", "--http-port=0", "--attach=a=trace"], "--attach does not apply"),
            (["-D", "-Q", BYTES, "trace"], "does not apply to a server"),
            (["-D", "--stdiod"], "does not apply"),
            (["--http-port=0", "trace"], "without -D"),
        ):
            with self.subTest(arguments):
                self.assert_refused(arguments, cause)

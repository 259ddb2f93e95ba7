"""The server of heapsql ui, without a browser."""
import http.client
import json
import os
import socket
from contextlib import closing
from urllib.parse import urlsplit

from exploring import ENDLESS, serve
from support import PATIENCE, ShellTest, counting


class Server(ShellTest):
    def start(self, *arguments, **options):
        self.server = serve(self.addCleanup, "trace", *arguments, cwd=self.folder, **options)
        self.address = urlsplit(self.server.url)
        while not json.loads(self.ask("status")[1])["is_ready"]:
            pass

    def send(self, path, body=None, **headers):
        connection = http.client.HTTPConnection(self.address.netloc, timeout=PATIENCE)
        self.addCleanup(connection.close)
        connection.request("GET" if body is None else "POST",
                           path if path[:1] == "/" else self.address.path + path, body and body.encode(),
                           {name.replace("_", "-"): text for name, text in headers.items()})
        return connection

    def ask(self, *request, **headers):
        with closing(self.send(*request, **headers)) as connection:
            self.reply = connection.getresponse()
            return self.reply.status, self.reply.read().decode()

    def rows(self, sql, path="query"):
        status, text = self.ask(path, sql)
        self.assertEqual(status, 200, text)
        return json.loads(text)["rows"]

    def test_it_listens_on_loopback_with_a_new_token_each_time(self):
        self.start()
        self.assertRegex(self.server.url, r"\Ahttp://127\.0\.0\.1:\d+/[0-9a-f]{32}/\Z")
        first = self.address.path
        self.start()
        self.assertNotEqual(self.address.path, first)

    def test_requests_without_the_token_are_refused(self):
        self.start()
        token = self.address.path.strip("/")
        for start in "/", "//", f"/{token[:-1]}/", f"/{token}0/", f"/{'0' * 32}/":
            for name, body in ("", None), ("explorer.js", None), ("status", None), ("query", "SELECT 1"):
                status, text = self.ask(start + name, body)
                self.assertEqual((status, "token is missing" in text), (403, True), start + name)
        self.assertEqual((self.ask(f"/{token}")[0], self.reply.headers["Location"]), (303, self.address.path))

    def test_other_origins_are_refused_and_tunnels_are_not(self):
        self.start()
        for headers in ({"Origin": "https://example.com"}, {"Origin": "null"},
                        {"Origin": "http://127.0.0.1:1"}, {"Origin": "https://ui.perfetto.dev"},
                        {"Sec_Fetch_Site": "cross-site"}, {"Sec_Fetch_Site": "same-site"},
                        {"Host": "example.com", "Origin": "http://example.com"}):
            self.assertEqual((self.ask("query", "SELECT 1", **headers)[0], self.ask("", **headers)[0]),
                             (403, 403), headers)
        self.assertEqual(
            self.ask("query", "SELECT 1", Host="localhost:1234", Origin="http://localhost:1234")[0], 200)

    def test_the_page_has_a_strict_policy(self):
        self.start()
        self.assertEqual(self.ask("")[0], 200)
        policy = dict(
            rule.split(" ", 1) for rule in self.reply.headers["Content-Security-Policy"].split("; "))
        self.assertEqual((policy["default-src"], policy["frame-ancestors"]), ("'none'", "'none'"))
        self.assertEqual(set(policy.values()), {"'none'", "'self'", "'script'"})

    def test_sql_touches_no_file(self):
        self.start()
        for path in "query", "query?console=a":
            for sql in ("ATTACH 'made' AS made", "VACUUM INTO 'made'", "SELECT load_extension('./trace')",
                        "PRAGMA temp_store_directory = '.'", "PRAGMA hard_heap_limit = 1",
                        "SELECT readfile('trace')", "SELECT writefile('made', 'x')",
                        "SELECT export_json('made')", "SELECT heapsql_load('trace')",
                        "INCLUDE PERFETTO MODULE trace"):
                self.assertEqual(self.ask(path, sql)[0], 400, sql)
        self.assertEqual(self.ask("../trace")[0], 404)
        self.assertEqual(os.listdir(self.folder), ["trace"])

    def test_what_a_console_makes_stays_in_it(self):
        self.start()
        count = "SELECT count(*) FROM heap_graph_object"
        real = self.rows(count)
        self.rows("CREATE TEMP TABLE heap_graph_object(id)", "query?console=a")
        self.assertEqual(self.ask("query?console=a", "SELECT nothing")[0], 400)
        self.assertEqual([self.rows(count, path) for path in ("query?console=a", "query?console=b", "query")],
                         [[[0]], real, real])

    def test_a_slow_query_holds_up_no_other_and_ends_with_its_connection(self):
        self.start()
        # Its first rows show that it is running.
        slow = self.send("query?console=a",
                         f"SELECT zeroblob(3e6) UNION ALL SELECT 1 UNION ALL SELECT ({ENDLESS})")
        reply = slow.getresponse()
        self.assertEqual(self.rows("SELECT 1"), [[1]])
        reply.read(6_000_000)
        reply.close()
        slow.close()
        self.assertEqual(self.rows("SELECT 2", "query?console=a"), [[2]])

    def test_values_keep_their_types_and_digits(self):
        self.start()
        self.assertEqual(
            self.rows("SELECT NULL, 0.1, 'a\"' || char(0), x'00ff', 1 << 53, -(1 << 53) + 1, -1e999"),
            [[None, 0.1, 'a"\0', {"literal": "x'00ff'"}, {"literal": str(1 << 53)}, 1 - (1 << 53),
              {"literal": "-Inf"}]])
        self.assertEqual(json.loads(self.ask("query?rows=2", "SELECT 'é'; " + counting("i"))[1]),
                         {"start": 12, "columns": ["i"], "rows": [[1], [2]], "has_more": True})

    def test_csv_streams_and_is_safe_in_a_spreadsheet(self):
        self.start()
        self.assertEqual(self.ask("query?format=csv", "SELECT '=1+1' AS a, -2 AS b"),
                         (200, '"a","b"\n"\'=1+1",-2\n'))
        wide = counting("printf('%.1000c', 'x')", 9000)
        self.assertEqual(self.ask("query?format=csv", wide)[1].count("\n"), 9001)
        with self.assertRaises(http.client.IncompleteRead):
            self.ask("query?format=csv", counting("iif(i < 9000, printf('%.1000c', 'x'), json('{'))"))

    def test_bad_requests_get_a_reason(self):
        self.start()
        for request, status, cause in ((("query",), 400, "POST"), (("query", ""), 400, "SQL"),
                                       (("nothing",), 404, "no such"), (("query", "SELECT 1\0"), 400, "NUL"),
                                       (("query", "SELEKT"), 400, "syntax error"),
                                       ((f"query?console={'a' * 33}", "SELECT 1"), 400, "too long")):
            answer = self.ask(*request)
            self.assertEqual((answer[0], cause in answer[1]), (status, True), answer)
        self.assertEqual(self.ask("query", "", Content_Length=str(5 << 20))[0], 413)

    def test_the_browser_gets_a_ticket_and_not_the_token(self):
        os.mkfifo(self.folder / "opened")
        (self.folder / self.write("browser", b'#!/bin/sh\necho "$1" > opened\n')).chmod(0o700)
        self.start(env={**self.env, "BROWSER": "./browser"})
        ticket = urlsplit((self.folder / "opened").read_text().strip()).path
        self.assertNotEqual(ticket, self.address.path)
        self.assertEqual((self.ask(ticket)[0], self.reply.headers["Location"]), (303, self.address.path))

    def test_a_token_file_keeps_the_address(self):
        (self.folder / self.write("token", b"0123456789abcdef\n")).chmod(0o600)
        self.start("--token-file", "token")
        self.assertEqual(self.address.path, "/0123456789abcdef/")
        self.write("token", b"0123456789/abcdef\n")
        self.assert_refused(["ui", "trace", "--token-file", "token"], "only letters")

    def test_what_cannot_be_served_says_why(self):
        with socket.create_server(("127.0.0.1", 0)) as taken:
            self.assert_refused(["ui", "trace", "--port", str(taken.getsockname()[1])], "cannot listen")
        for operands in ["missing"], ["trace", "missing"]:
            done = self.heapsql("ui", "--no-browser", *operands)
            self.assertEqual((done.returncode, done.stderr),
                             (1, b"heapsql: missing: cannot open: No such file or directory\n"))

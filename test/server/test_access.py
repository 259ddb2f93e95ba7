"""Whom the HTTP server answers. Every request goes to a server that the test started, on loopback."""
import http.client
import os
import re
import socket
import unittest
from contextlib import closing

from support import PATIENCE, counting, field
from support.serving import BYTES, Result, ServerTest

TOKEN = "c29tZS1yYW5kb20tYnl0ZXM="
NOBODY = 65534
needs_root = unittest.skipUnless(os.geteuid() == 0, "only root can make a socket of another user")


class AccessTest(ServerTest):
    def serve(self, *flags):
        banner = self.start("server", "http", "--port=0", *flags, "trace").stderr.readline().decode()
        self.port = int(re.search(r"127\.0\.0\.1:(\d+)", banner)[1])
        self.url = f"http://127.0.0.1:{self.port}"
        self.hosts = ["127.0.0.1", "::ffff:127.0.0.1", "::1"] if "[::1]" in banner else ["127.0.0.1"]

    def connect(self, host="127.0.0.1", user=os.geteuid()):
        own_user = os.geteuid()
        os.seteuid(user)
        try:
            return socket.create_connection((host, self.port), PATIENCE)
        finally:
            os.seteuid(own_user)

    def ask(self, sql=BYTES, headers={}, **caller):
        """Returns the rows, or the status of a refusal."""
        with closing(http.client.HTTPConnection("localhost", self.port)) as client:
            client.sock = self.connect(**caller)
            client.request("POST", "/query", field(1, sql.encode()), headers)
            with client.getresponse() as response:
                return Result(response.read()).rows if response.status == 200 else response.status

    def token_file(self, name="token", text=TOKEN + "\n", mode=0o600):
        os.chmod(self.folder / self.write(name, text.encode()), mode)
        return f"--token-file={name}"


class OwnUser(AccessTest):
    def test_the_own_user_is_served_on_every_address(self):
        self.serve()
        for host in self.hosts:
            self.assertEqual(self.ask(host=host), [(48,)], host)

    @needs_root
    def test_another_user_is_refused_on_every_address(self):
        self.serve()
        for host in self.hosts:
            self.assertEqual(self.ask("CREATE TABLE t(a)", host=host, user=NOBODY), 403, host)
        self.assertEqual(self.ask("SELECT count(*) FROM sqlite_master WHERE name = 't'"), [(0,)])

    def test_remote_prints_what_a_local_query_does(self):
        self.serve()
        sql = f"{BYTES}; {counting('i, i / 2.0', 30000)}"
        expected = self.output("query", "trace", sql)
        for server in self.url, self.url + "/", f"localhost:{self.port}":
            self.assertEqual(self.output("query", "--remote", server, sql), expected)
        self.assertIn(b"no such column", self.heapsql("query", "--remote", self.url, "SELECT nope").stderr)


class Token(AccessTest):
    def test_even_the_own_user_needs_it(self):
        self.serve(self.token_file())
        self.assertEqual(self.ask(), 401)
        for wrong in "Bearer ", f"Bearer {TOKEN[:-1]}", f"Bearer {TOKEN}x", f"Bearer x{TOKEN[1:]}", TOKEN:
            self.assertEqual(self.ask(headers={"Authorization": wrong}), 401, wrong)
        self.assertEqual(self.ask(headers={"Authorization": f"Bearer {TOKEN}"}), [(48,)])

    @needs_root
    def test_it_lets_another_user_in(self):
        self.serve(self.token_file())
        self.assertEqual(self.ask(headers={"Authorization": f"Bearer {TOKEN}"}, user=NOBODY), [(48,)])

    def test_remote_sends_it(self):
        self.serve(self.token_file())
        remote = ["query", "--remote", self.url, BYTES]
        self.assertEqual(self.output(*remote, self.token_file()), '"bytes"\n48\n')
        for flags in [], [self.token_file("wrong", "x" * 24)]:
            self.assert_refused([*remote, *flags], "the token is missing or wrong")

    def test_no_server_listens_beyond_loopback_without_one(self):
        address = "::ffff:127.0.0.1"  # Only 127.x.x.x and ::1 count as loopback, yet this exposes nothing.
        self.assert_refused(["server", "http", "--port=0", "--ip-address", address], "needs a token")
        self.assert_refused(["-D", "--http-port=0", "--http-ip-address", address], "needs a token")

    def test_a_weak_one_is_refused(self):
        for text, mode, cause in (("short", 0o600, "16 to 512"), ("", 0o600, "16 to 512"),
                                  (f"{TOKEN} more", 0o600, "without blanks"), (TOKEN, 0o644, "chmod 600")):
            self.assert_refused(["server", "http", "--port=0", self.token_file(text=text, mode=mode)], cause)

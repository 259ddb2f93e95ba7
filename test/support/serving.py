"""What the server's tests share: a protobuf reader, and running servers."""
import struct
import subprocess
from collections import defaultdict

from . import HEAPSQL, PATIENCE, ShellTest, counting

BYTES = "SELECT sum(self_size) AS bytes FROM heap_graph_object"
# Fills one batch of a result, and never the next.
STALLING = counting("printf('%.1000c', 'x')") + " WHERE i < 200"


def read_varint(data, at):
    number = shift = 0
    while data[at] & 0x80:
        number, shift, at = number | (data[at] & 0x7f) << shift, shift + 7, at + 1
    return number | data[at] << shift, at + 1


def decode(data):
    """Gives the values of each field number, as integers or bytes."""
    fields, at = defaultdict(list), 0
    while at < len(data):
        tag, at = read_varint(data, at)
        value, at = (8, at) if tag & 7 == 1 else read_varint(data, at)
        if tag & 7:
            assert at + value <= len(data)
            value, at = data[at:at + value], at + value
        fields[tag >> 3].append(value)
    return fields


def signed_varints(data):
    at = 0
    while at < len(data):
        number, at = read_varint(data, at)
        yield number - (number >> 63 << 64)


def cells_of(batch):
    lists = {2: signed_varints(b"".join(batch[2])),
             3: (real for real, in struct.iter_unpack("<d", b"".join(batch[3]))),
             4: (text.decode() for text in b"".join(batch[5]).split(b"\0")[:-1]),
             5: iter(batch[4])}
    return [None if kind == 1 else next(lists[kind]) for kind in b"".join(batch[1])]


class Result:
    """A QueryResult, read as Perfetto's clients do."""

    def __init__(self, data):
        self.fields = decode(data)
        self.names = [name.decode() for name in self.fields[1]]
        self.error = b"".join(self.fields[2]).decode()
        self.batches = [decode(batch) for batch in self.fields[3]]
        assert [batch[6] for batch in self.batches] == [[]] * (len(self.batches) - 1) + [[1]]
        self.rows = []
        for cells in filter(None, map(cells_of, self.batches)):
            self.rows += zip(*[iter(cells)] * len(self.names), strict=True)


class ServerTest(ShellTest):
    def setUp(self):
        super().setUp()
        self.env.update(XDG_RUNTIME_DIR=str(self.folder), TMPDIR=str(self.folder))

    def start(self, *arguments):
        """The server must stop cleanly at the end of the test, unless the test has waited for it."""
        server = subprocess.Popen([HEAPSQL, *arguments], cwd=self.folder, env=self.env,
                                  stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE)

        def stop():
            with server:
                if server.returncode is None:
                    server.terminate()
                    self.assertEqual(server.wait(PATIENCE), 0, server.stderr.read().decode())

        self.addCleanup(stop)
        return server

"""What the shell's tests share: small traces, a way to run the program, and a pseudo-terminal."""
import fcntl
import os
import pty
import re
import select
import signal
import struct
import subprocess
import tempfile
import termios
import unittest
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent.parent
HEAPSQL = os.path.abspath(os.environ.get("HEAPSQL", "build/heapsql"))
PATIENCE = 120  # Seconds. Only a test that is failing waits this long.
PROMPT = "heapsql> "
CONTINUATION = "...> "
HOSTILE = b"a\x1b]0;title\x07\x7f\xc2\x9b\xe2\x80\xae\xff\r\nz"
HOSTILE_SHOWN = r"a\x1b]0;title\x07\x7f\u009b\u202e\xff\r\nz"


def varint(number):
    return bytes([number]) if number < 0x80 else bytes([number & 0x7f | 0x80]) + varint(number >> 7)


def field(number, value):
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def packet(*fields):
    return field(1, field(8, 100) + field(10, 1) + b"".join(fields))


def heap_dump(process=b"com.example.app", class_name=b"Box"):
    """Process 7 with three objects of 8, 16 and 24 bytes, all roots."""
    tree = field(1, field(1, 7) + field(2, 1) + field(3, process))
    objects = b"".join(field(2, field(1, n) + field(2, 1) + field(3, 8 * n)) for n in (1, 2, 3))
    types = field(9, field(1, 1) + field(3, class_name))
    roots = field(7, field(1, bytes([1, 2, 3])) + field(2, 1))
    return packet(field(2, tree)) + packet(field(56, field(1, 7) + objects + types + roots))


def clocks():
    """A profile's times are on another clock than the trace's. Here both read the same."""
    return packet(field(6, field(1, field(1, 4) + field(2, 0)) + field(1, field(1, 6) + field(2, 0))))


def heap_profile():
    """Process 7 with 4096 bytes in one stack, main > grow_cache."""
    strings = [field(1, field(1, n) + field(2, s)) for n, s in enumerate([b"main", b"grow_cache", b"so"], 1)]
    mapping = field(4, field(1, 1) + field(2, 3) + field(7, 3))
    frames = [field(2, field(1, n) + field(2, n) + field(3, 1) + field(4, n)) for n in (1, 2)]
    stack = field(3, field(1, 1) + field(2, 1) + field(2, 2))
    sample = field(2, field(1, 1) + field(2, 4096) + field(5, 1))
    dump = field(5, field(1, 7) + sample + field(9, 100) + field(11, b"libc.malloc"))
    return clocks() + packet(field(37, b"".join([*strings, mapping, *frames, stack, dump])))


def sample_app():
    """test/data/gallery_app.textproto: a heap dump, and a heap profile with three dumps."""
    with open(PROJECT / "test/data/gallery_app.textproto") as text:
        return subprocess.check_output(["protoc-c", "--encode=hs.Trace", "protos/trace.proto"], stdin=text,
                                       cwd=PROJECT)


def cut_trace():
    return heap_dump() + packet(field(2, field(1, field(1, 9) + field(3, b"x" * 40))))[:-5]


def counting(select_list, limit=-1):
    """A query over i = 1, 2, ... that has no end unless it is given a limit."""
    return (f"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT {limit}) "
            f"SELECT {select_list} FROM n")


def literal(data):
    return f"CAST(x'{data.hex()}' AS TEXT)"


def sanitizer_runtime():
    """The path of AddressSanitizer's library, or "" if the program is built without it."""
    return "".join(re.findall(r"/\S*libasan\S*", subprocess.check_output(["ldd", HEAPSQL], text=True)))


def hear_ctrl_c():
    """The tests may have been started with SIGINT ignored, which a child would inherit."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


class Terminal:
    """The program on a pseudo-terminal, which is its controlling terminal."""

    def __init__(self, command, columns, **options):
        self.master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", 24, columns, 0, 0))

        def take_terminal():
            hear_ctrl_c()
            fcntl.ioctl(slave, termios.TIOCSCTTY, 0)

        options = {"stdin": slave, "stdout": slave, "stderr": slave, **options}
        self.process = subprocess.Popen(command, start_new_session=True, preexec_fn=take_terminal, **options)
        os.close(slave)
        self.unread = b""

    def receive(self, timeout=PATIENCE):
        """Returns whether more output came."""
        if not select.select([self.master], [], [], timeout)[0]:
            return False
        try:
            data = os.read(self.master, 1 << 16)
        except OSError:  # The program has gone.
            return False
        self.unread += data
        return bool(data)

    def take(self, size):
        taken, self.unread = self.unread[:size], self.unread[size:]
        return taken.decode().replace("\r\n", "\n")

    def expect(self, text):
        """Returns the output up to the end of `text`."""
        wanted = text.replace("\n", "\r\n").encode()
        while wanted not in self.unread:
            if not self.receive():
                raise AssertionError(f"{text!r} never came after {self.unread[-2000:]!r}")
        return self.take(self.unread.index(wanted) + len(wanted))

    def send(self, keys):
        os.write(self.master, keys.encode())

    def enter(self, line, prompt=PROMPT):
        """Types a line and returns what it printed before the next prompt."""
        self.send(line + "\n")
        self.expect("\n")
        return self.expect(prompt)[:-len(prompt)]

    def finish(self):
        """Returns the exit code and the rest of the output."""
        while self.receive():
            pass
        return self.process.wait(PATIENCE), self.take(len(self.unread))

    def close(self):
        with self.process:
            self.process.kill()
        os.close(self.master)


class ShellTest(unittest.TestCase):
    """Runs in a scratch folder that holds `trace`, a small heap dump."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.env = {**os.environ, "HOME": folder.name, "XDG_STATE_HOME": "", "TERM": "xterm", "LC_ALL": "C"}
        self.env = {name: value for name, value in self.env.items() if not name.startswith("PERFETTO_")}
        self.write("trace", heap_dump())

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

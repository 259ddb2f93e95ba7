"""Small traces, written field by field or as text protos, and the text and queries that go with them."""
import subprocess

from .environment import PATIENCE, PROJECT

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


def protoc(action, proto, data):
    """Runs protoc-c on protos/PROTO.proto, with an action such as --encode=hs.Trace."""
    done = subprocess.run(["protoc-c", action, f"protos/{proto}.proto"], input=data, cwd=PROJECT,
                          capture_output=True, timeout=PATIENCE)
    if done.returncode:
        raise AssertionError(f"protoc-c {action} failed:\n{done.stderr.decode(errors='backslashreplace')}")
    return done.stdout


def encode_trace(*texts):
    return protoc("--encode=hs.Trace", "trace", "\n".join(texts).encode())


def data_text(name):
    return (PROJECT / "test/data" / name).read_text("utf-8")


def sample_app():
    """A heap dump, and a heap profile with three dumps."""
    return encode_trace(data_text("gallery_app.textproto"))


def cut_trace():
    return heap_dump() + packet(field(2, field(1, field(1, 9) + field(3, b"x" * 40))))[:-5]


def counting(select_list, limit=-1):
    """A query over i = 1, 2, ... that has no end unless it is given a limit."""
    return (f"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT {limit}) "
            f"SELECT {select_list} FROM n")


def literal(data):
    return f"CAST(x'{data.hex()}' AS TEXT)"

"""Builds HPROF files for the tests, and queries them."""
import struct

from . import ShellTest, ndjson_rows

OBJECT, BOOLEAN, CHAR, FLOAT, DOUBLE, BYTE, SHORT, INT, LONG = 2, *range(4, 12)
FORMATS = {BOOLEAN: "B", CHAR: "H", FLOAT: "f", DOUBLE: "d", BYTE: "b", SHORT: "h", INT: "i", LONG: "q"}
STICKY_CLASS, JAVA_FRAME, THREAD_OBJECT, UNKNOWN_ROOT = 0x05, 0x03, 0x08, 0xff
OBJECTS = "heap_graph_object o JOIN heap_graph_class c ON c.id = o.type_id"


def record(tag, body, microseconds=0):
    return struct.pack(">BII", tag, microseconds, len(body)) + body


class Dump:
    """`definitions` and `heap` are lists of records, which a test may reorder."""

    def __init__(self, android=False, id_size=None):
        self.version = b"1.0.3" if android else b"1.0.2"
        self.id_format = {4: "I", 8: "Q"}[id_size or (4 if android else 8)]
        self.definitions, self.heap = [], []
        self.strings, self.field_types, self.serials = {}, {}, {}
        self.last_id = 0x10000

    def pack(self, layout, *values):
        """As struct.pack, with `#` for an id."""
        return struct.pack(">" + layout.replace("#", self.id_format), *values)

    def value(self, kind, value):
        return self.pack(FORMATS.get(kind, "#"), value)

    def new_id(self):
        self.last_id += 0x1008
        return self.last_id

    def string(self, text):
        if text not in self.strings:
            self.strings[text] = len(self.strings) + 1
            encoded = text.encode(errors="surrogatepass")
            self.definitions.append(record(1, self.pack("#", self.strings[text]) + encoded))
        return self.strings[text]

    def add_class(self, name, fields=None, statics=None, superclass=0, loader=0, size=8, id=None):
        """`fields` maps names to types, and `statics` names to a type and a value."""
        id, fields, statics = id or self.new_id(), fields or {}, statics or {}
        self.serials[id] = len(self.serials) + 1
        self.field_types[id] = [*fields.values(), *self.field_types.get(superclass, [])]
        self.definitions.append(record(2, self.pack("I#I#", self.serials[id], id, 0, self.string(name))))
        body = self.pack("B#I6#IHH", 0x20, id, 0, superclass, loader, 0, 0, 0, 0, size, 0, len(statics))
        for field, (kind, value) in statics.items():
            body += self.pack("#B", self.string(field), kind) + self.value(kind, value)
        body += self.pack("H", len(fields))
        self.heap.append(body + b"".join(self.pack("#B", self.string(f), kind) for f, kind in fields.items()))
        return id

    def instance(self, class_id, *values, id=None):
        id = id or self.new_id()
        data = b"".join(map(self.value, self.field_types.get(class_id, []), values))
        self.heap.append(self.pack("B#I#I", 0x21, id, 0, class_id, len(data)) + data)
        return id

    def object_array(self, class_id, elements, id=None):
        id = id or self.new_id()
        self.heap.append(self.pack(f"B#II#{len(elements)}#", 0x22, id, 0, len(elements), class_id, *elements))
        return id

    def array(self, kind, elements, id=None):
        id = id or self.new_id()
        layout = f"B#IIB{len(elements)}{FORMATS[kind]}"
        self.heap.append(self.pack(layout, 0x23, id, 0, len(elements), kind, *elements))
        return id

    def root(self, id, *numbers, tag=UNKNOWN_ROOT):
        self.heap.append(self.pack(f"B#{len(numbers)}I", tag, id, *numbers))
        return id

    def stack(self, serial, frames):
        """Each frame is a class, a method, a file and a line."""
        ids = [self.new_id() for _ in frames]
        for id, (class_id, method, file, line) in zip(ids, frames):
            names = self.string(method), self.string("()V"), self.string(file)
            self.definitions.append(record(4, self.pack("4#Ii", id, *names, self.serials[class_id], line)))
        self.definitions.append(record(5, self.pack(f"III{len(ids)}#", serial, 0, len(ids), *ids)))

    def header(self, milliseconds=1000):
        return b"JAVA PROFILE " + self.version + self.pack("xIQ", len(self.pack("#", 0)), milliseconds)

    def segment(self, microseconds=0):
        return record(0x1c, b"".join(self.heap), microseconds) + record(0x2c, b"")

    def __bytes__(self):
        return self.header() + b"".join(self.definitions) + self.segment()


def sample(android=False, id_size=None):
    """Has one of most things: a thread whose frame holds a list of a string and an array."""
    dump = Dump(android, id_size)
    base = dump.add_class("java/lang/Object")
    string = dump.add_class("java/lang/String", {"value": OBJECT, "coder": BYTE}, superclass=base)
    thread = dump.add_class("java/lang/Thread", {"name": OBJECT}, {"count": (INT, 1)}, superclass=base)
    name = dump.instance(string, dump.array(BYTE, b"main"), 0)
    held = dump.object_array(dump.add_class("[Ljava/lang/Object;"), [name, 0, dump.array(INT, [1, 2])])
    dump.stack(5, [(thread, "run", "Thread.java", 12)])
    dump.root(dump.instance(thread, name), 1, 5, tag=THREAD_OBJECT)
    dump.root(held, 1, 0, tag=JAVA_FRAME)
    return dump


class DumpTest(ShellTest):
    def rows(self, dump, sql, *flags):
        """`dump` is a file's name or what to write to one. Warnings are left in self.warnings."""
        name = dump if isinstance(dump, str) else self.write("dump", bytes(dump))
        done = self.heapsql(name, *flags, "--format", "ndjson", "-Q", sql)
        self.warnings = done.stderr.decode()
        self.assertEqual(done.returncode, 0, self.warnings)
        return ndjson_rows(done.stdout)

    def faults(self, dump):
        return dict(self.rows(dump, "SELECT name, value FROM stats WHERE severity != 'info' AND value"))

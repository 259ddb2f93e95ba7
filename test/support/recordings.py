"""Builds chunks of flight recordings for the tests."""
import struct

SECOND = 10 ** 9
# A field is `name:type`, with `@` before a type whose value is a constant, and `[]` after an array's.
EVENT = "startTime:long eventThread:@Thread stackTrace:@StackTrace "
TYPES = {
    **dict.fromkeys(["boolean", "short", "int", "long", "float", "double", "java.lang.String"], ""),
    "Symbol": "string:java.lang.String",
    "Thread": "osName:java.lang.String javaName:java.lang.String",
    "Class": "name:@Symbol hidden:boolean",
    "Method": "type:@Class name:@Symbol",
    "StackFrame": "method:@Method lineNumber:int",
    "StackTrace": "truncated:boolean frames:StackFrame[]",
    "OldObject": "address:long type:@Class description:java.lang.String referrer:@Reference",
    "OldObjectField": "name:java.lang.String modifiers:short",
    "Reference": "field:@OldObjectField object:@OldObject skip:int",
    "Root": "description:java.lang.String system:@Symbol type:@Symbol",
    "jdk.ObjectAllocationSample": EVENT + "objectClass:@Class weight:long",
    "jdk.ObjectAllocationInNewTLAB": EVENT + "objectClass:@Class allocationSize:long tlabSize:long",
    "jdk.ObjectAllocationOutsideTLAB": EVENT + "objectClass:@Class allocationSize:long",
    "jdk.OldObjectSample": EVENT + "allocationTime:long object:@OldObject arrayElements:int root:@Root",
    "jdk.JVMInformation": "startTime:long javaArguments:java.lang.String jvmStartTime:long pid:long",
    "jdk.DataLoss": "startTime:long amount:long",
}


def varint(number):
    number %= 1 << 64
    data = b""
    while number > 0x7f and len(data) < 8:
        data, number = data + bytes([number & 0x7f | 0x80]), number >> 7
    return data + bytes([number])


def string(text):
    """Bytes are a string that has its encoding already."""
    if not isinstance(text, str):
        return text or b"\0"
    return b"\3" + varint(len(text.encode())) + text.encode()


def record(type_id, body):
    size = 4 + len(varint(type_id)) + len(body)
    return bytes(size >> 7 * i & 0x7f | 0x80 * (i < 3) for i in range(4)) + varint(type_id) + body


class Chunk:
    """It lasts a second, and a tick is a millisecond. A constant is given as its value, or as its id."""

    def __init__(self, second=100, types=None):
        self.second, self.events, self.constants = second, [], []
        self.types = {name: dict(field.split(":") for field in fields.split())
                      for name, fields in {**TYPES, **(types or {})}.items()}
        self.ids = {name: id for id, name in enumerate(self.types, 2)}

    def encode(self, kind, value):
        if kind.endswith("[]"):
            return varint(len(value or [])) + b"".join(self.encode(kind[:-2], item) for item in value or [])
        if kind.startswith("@"):
            return varint(value or 0 if isinstance(value or 0, int) else self.constant(kind[1:], value))
        if kind in ("java.lang.String", "Symbol"):
            return string(value)
        if kind in ("float", "double"):
            return struct.pack(">" + kind[0], value or 0)
        if not self.types[kind]:
            return varint(value or 0)
        return b"".join(self.encode(type, value.get(name)) for name, type in self.types[kind].items())

    def constant(self, kind, value):
        data = self.encode(kind, value)
        self.constants.append(varint(self.ids[kind]) + b"\1" + varint(len(self.constants) + 1) + data)
        return len(self.constants)

    def event(self, name, **values):
        self.events.append(record(self.ids["jdk." + name], self.encode("jdk." + name, values)))
        return self

    def allocation(self, frames, weight, class_name="[B"):
        return self.event("ObjectAllocationSample", stackTrace=stack(frames), weight=weight,
                          objectClass={"name": class_name})

    def jvm(self, pid, arguments="app.Main --password=x"):
        return self.event("JVMInformation", javaArguments=arguments, jvmStartTime=5000, pid=pid)

    def old_object(self, class_name, frames, holders=(), age=500, has_root=True):
        """A holder is a class, maybe a field and maybe how many it skips, from the root inward."""
        referrer = None
        for owner, field, skip in ((*holder, None, None)[:3] for holder in holders):
            is_static = owner.startswith("static ")
            holder = {"type": {"name": "java/lang/Class" if is_static else owner}, "referrer": referrer,
                      "description": owner.replace("static", "Class Name:") if is_static else None}
            referrer = {"object": holder, "field": field and {"name": field, "modifiers": 8 * is_static},
                        "skip": skip}
        return self.event("OldObjectSample", startTime=1000, allocationTime=1000 - age,
                          stackTrace=stack(frames), eventThread={"javaName": "main"}, arrayElements=8,
                          object={"type": {"name": class_name}, "referrer": referrer},
                          root={"system": "Threads", "type": "Stack Variable"} if has_root else None)

    def metadata(self):
        texts = {}

        def element(name, attributes, children=()):
            words = [name, *(str(word) for pair in attributes.items() for word in pair)]
            first, *rest = (varint(texts.setdefault(word, len(texts))) for word in words)
            return b"".join([first, varint(len(attributes)), *rest, varint(len(children)), *children])

        def field(name, kind):
            return element("field", {"name": name, "class": self.ids[kind.strip("@[]")],
                                     "constantPool": str("@" in kind).lower(), "dimension": int("[" in kind)})

        classes = [element("class", {"name": name, "id": self.ids[name]},
                           [field(*pair) for pair in fields.items()]) for name, fields in self.types.items()]
        tree = element("root", {}, [element("metadata", {}, classes), element("region", {})])
        return record(0, bytes(3) + varint(len(texts)) + b"".join(map(string, texts)) + tree)

    def records(self):
        pools = record(1, bytes(4) + varint(len(self.constants)) + b"".join(self.constants))
        return [self.metadata(), *self.events, pools]

    def joined(self, records, state=0):
        body = b"".join(records)
        return b"FLR\0" + struct.pack(">HH7qBxxB", 2, 1, 68 + len(body), 0, 0, self.second * SECOND, SECOND,
                                      0, 1000, state, 1) + body

    def __bytes__(self):
        return self.joined(self.records())


def stack(frames):
    """They are `app/Class.method:line`, innermost first."""
    def frame(text):
        method, _, line = text.partition(":")
        owner, name = method.rsplit(".", 1)
        return {"method": {"type": {"name": owner}, "name": name}, "lineNumber": int(line or 0xffffffff)}
    return {"frames": [frame(text) for text in frames.split()]} if frames else None


HELD = [("static app.Main", "CACHE"), ("java/util/HashMap", "table"), ("[Ljava/util/HashMap$Node;",),
        ("java/util/HashMap$Node", "value"), ("app/Order", "data")]


def sample(second=100):
    chunk = Chunk(second).jvm(7).allocation("app/Main.churn:9 app/Main.main:3", 3000, "[I")
    chunk.allocation("app/Order.<init>:5 app/Main.main:4", 1000)
    return chunk.old_object("[B", "app/Order.<init>:5 app/Main.main:4", HELD)

"""The inputs that are built by code. make-fixtures gave them to the released build, so they only grow."""
from pathlib import Path

from support import encode_trace
from support.dumps import BOOLEAN, BYTE, JAVA_FRAME, OBJECT, STICKY_CLASS, THREAD_OBJECT, Dump
from support.reporting import MIB, encode, gallery, process, profile

HERE = Path(__file__).resolve().parent
STORED = HERE / "stored"
COUNTERS = "packet { timestamp: 1 process_stats { processes { pid: 7 vm_rss_kb: 4 } } }"


def shop_dump(customers):
    """Holds bytes through an array, a linked list, a lambda, a soft reference and a local variable."""
    dump = Dump()
    base = dump.add_class("java/lang/Object")

    def define(name, *fields, superclass=base):
        return dump.add_class(name, dict.fromkeys(fields, OBJECT), superclass=superclass, size=16)

    def array_of(elements):
        return dump.object_array(objects, elements)

    objects, receipt = define("[Ljava/lang/Object;"), define("shop/Receipt", "text")
    node = define("java/util/LinkedList$Node", "item", "next", "prev")
    linked_list = define("java/util/LinkedList", "first", "last")
    soft = define("java/lang/ref/SoftReference", superclass=define("java/lang/ref/Reference", "referent"))
    callback = define("shop/Till$$Lambda$14+0x0000000800c03000", "arg$1")
    activity = dump.add_class("android/app/Activity", {"mDestroyed": BOOLEAN}, superclass=base, size=16)
    till = define("shop/Till")

    def receipts(size):
        return [dump.instance(receipt, dump.array(BYTE, [1] * size)) for _ in range(customers)]

    ids = [0, *(dump.new_id() for _ in range(customers)), 0]
    for place, item in enumerate(receipts(800), 1):
        dump.instance(node, item, ids[place + 1], ids[place - 1], id=ids[place])
    statics = {"all": array_of(receipts(1600) + [0] * 1000),
               "queue": dump.instance(linked_list, ids[1], ids[-2]),
               "on_close": dump.instance(callback, array_of(receipts(400))),
               "cache": dump.instance(soft, array_of(receipts(560))),
               "screen": dump.instance(define("shop/Screen", superclass=activity), True)}
    if customers > 4:
        statics["returns"] = array_of(receipts(320))
    dump.root(dump.add_class("shop/Main", statics={name: (OBJECT, id) for name, id in statics.items()},
                             superclass=base), tag=STICKY_CLASS)
    dump.stack(5, [(till, "run", "Till.java", 12)])
    dump.root(dump.instance(till), 1, 5, tag=THREAD_OBJECT)
    dump.root(array_of(receipts(480)), 1, 0, tag=JAVA_FRAME)
    return bytes(dump)


def write_inputs(folder):
    for name, data in {
        "before.hprof": shop_dump(4),
        "after.hprof": shop_dump(8),
        "gallery": gallery("_earlier"),
        "nameless": encode(process(7, "app"), profile({"main;libcodec.so!": MIB})),
        "no_frees": encode(process(7, "app"), profile({"main;grow": MIB}, heap="com.android.art")),
        "pooled": encode(process(7, "app"), COUNTERS.replace("kb: 4", "kb: 400000"), profile({"main": MIB})),
        "no_heap": encode_trace(COUNTERS),
        "collapsed": b"main;grow 300\n",
        "rule.sql": b"SELECT 1",
        **{path.name: path.read_bytes() for path in STORED.iterdir()},
    }.items():
        (folder / name).write_bytes(data)

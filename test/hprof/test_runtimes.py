"""Quirks of runtimes other than the JDK that the tests run."""
from support.dumps import CHAR, INT, LONG, OBJECT, OBJECTS, THREAD_OBJECT, Dump, DumpTest

MIB = 1 << 20


class Names(DumpTest):
    def test_modified_utf8(self):
        pair = "\ud842\udfb7"
        dump = Dump()
        type = dump.add_class("T" + pair, {"f\udfb7\ud842\ud55c": OBJECT})
        dump.stack(1, [(type, "m" + pair, pair + ".java", 1)])
        dump.root(dump.instance(type, type), 1, 1, tag=THREAD_OBJECT)
        frames = self.rows(dump, "SELECT class_name, method_name, source_file FROM heap_graph_thread_frame")
        self.assertEqual(frames, [("T\U00020bb7", "m\U00020bb7", "\U00020bb7.java")])
        self.assertIn(("T\U00020bb7.f\ufffd\ufffd\ud55c",),
                      self.rows(dump, "SELECT field_name FROM heap_graph_reference"))

    def test_nul(self):
        dump = Dump()
        dump.instance(dump.add_class("A..B"))
        file = bytes(dump).replace(b"A..B", b"A\xc0\x80B")
        self.assertIn(("410042",), self.rows(file, "SELECT hex(name) FROM heap_graph_class"))


class HprofAgent(DumpTest):
    def sizes(self, models, *flags):
        dump = Dump(id_size=4)
        string = dump.add_class("java/lang/String", {"value": OBJECT})
        entry = dump.add_class("java/util/Hashtable$Entry",
                               {"hash": INT, "key": OBJECT, "value": OBJECT, "next": OBJECT})
        for model in models:
            key, value = (dump.instance(string, dump.array(CHAR, text))
                          for text in (b"sun.arch.data.model", model))
            dump.instance(entry, 0, key, value, 0)
        dump.object_array(dump.add_class("[Ljava/lang/Object;"), [0] * 5)
        return self.rows(dump, f"""SELECT max(self_size) FROM {OBJECTS}
            WHERE c.name IN ('java.lang.Object[]', 'java.util.Hashtable$Entry') GROUP BY c.name""", *flags)

    def test_the_properties_tell_a_64_bit_jvm(self):
        self.assertEqual(self.sizes([b"64"]), [(40,), (32,)])
        self.assertEqual(self.sizes([b"64"], "--jvm-references", "wide"), [(64,), (48,)])

    def test_a_32_bit_jvm_may_hold_the_properties_of_another(self):
        self.assertEqual(self.sizes([b"32"]), [(32,), (24,)])
        self.assertEqual(self.sizes([b"64", b"32"]), [(32,), (24,)])


class Jdk8(DumpTest):
    def test_hidden_fields_and_padding(self):
        dump = Dump()
        thread = dump.add_class("java/lang/Thread", {"name": OBJECT, "threadLocalRandomSeed": LONG,
                                                     "probe": INT, "secondarySeed": INT})
        loader = dump.add_class("java/lang/ClassLoader", {"parent": OBJECT, "classes": OBJECT, "flag": INT})
        dump.instance(thread, 0, 0, 0, 0)
        dump.instance(dump.add_class("Worker", {"task": OBJECT}, superclass=thread), 0, 0, 0, 0, 0)
        dump.instance(loader, 0, 0, 0)
        self.assertEqual(self.rows(dump, f"SELECT self_size FROM {OBJECTS} WHERE c.name NOT GLOB '*<*'"),
                         [(16 + 128 + 16 + 128,), (296,), (40,)])


class Fillers(DumpTest):
    def test_the_rest_of_a_humongous_region_is_no_int_array(self):
        dump = Dump()
        dump.add_class("[Ljdk/internal/vm/FillerElement;")
        for address, size in (8 * MIB, 600_000), (8 * MIB + 600_000, MIB - 600_000), (10 * MIB - 800, 800):
            dump.array(INT, [0] * (size // 4 - 4), id=address)
        self.assertEqual(self.rows(dump, f"SELECT c.name, self_size FROM {OBJECTS} WHERE c.name GLOB '*[]]'"),
                         [("int[]", 600_000), ("jdk.internal.vm.FillerElement[]", MIB - 600_000),
                          ("int[]", 800)])

"""Each allocation for symbols and mappings fails in its turn. fail_names.c says what must hold."""
from support.binaries import BUILD_ID, compile_program, profile
from support.dumps import INT, OBJECT, Dump
from support.samples import APP, JVM_DUMP, FaultTest

MAPPING = """app.Screen -> com.example.gallery.DetailActivity:
# {"id":"sourceFile","fileName":"Screen.kt"}
    android.graphics.Bitmap picture -> photo
    int app.Base.count -> photo
    1:3:void app.Log.note():40:42 -> a
    1:3:void show():7 -> a
    9:9:void show():0:0 -> a
      # {"id":"com.android.tools.r8.outlineCallsite","positions":{"1":2}}
    void lambda() -> b
      # {"id":"com.android.tools.r8.synthesized"}
app.Worker -> java.lang.Thread:
    12:12:void app.Task.step():5 -> run
    12:12:void work():30 -> run
app.Small -> m:
    int $r8$classId -> id
    java.lang.Object app.Big.load -> a
"""
STACKS = b"com.example.gallery.DetailActivity.a;com.example.gallery.DetailActivity.b 5\n"


def merged_dump():
    dump = Dump()
    merged = dump.add_class("m", {"id": INT, "a": OBJECT})
    dump.root(dump.instance(merged, 0, dump.instance(merged, 1, 0)))
    return bytes(dump)


class Names(FaultTest):
    def setUp(self):
        super().setUp()
        (self.folder / "out").mkdir()

    def fail_each(self, trace, mapping=MAPPING.encode()):
        turns, names_size = self.drive("fail_names", "200", self.write("trace", trace), "out",
                                       self.write("map", mapping))
        self.assertGreater(turns, 0)
        self.assertGreater(names_size, 0)

    def test_mappings(self):
        for trace in APP, JVM_DUMP, STACKS, merged_dump():
            with self.subTest(trace[:20]):
                self.fail_each(trace)

    def test_a_mapping_in_utf_16(self):
        self.fail_each(STACKS, MAPPING.encode("utf-16"))

    def test_binaries_in_a_folder(self):
        self.fail_each(profile(compile_program(self.folder / "out/deep/app", "-g")))

    def test_a_binary_at_its_own_path(self):
        program = self.folder / "app"
        self.fail_each(profile(compile_program(program, "-g"), path=str(program)))

    def test_a_breakpad_file(self):
        self.write(f"out/{BUILD_ID}.breakpad", b"FILE 0 cache.cc\nINLINE_ORIGIN 0 push()\n"
                   b"FUNC 1000 40 0 grow()\nINLINE 0 11 0 0 1010 10\n1000 40 9 0\nPUBLIC 2000 0 _Z5startv\n")
        self.fail_each(profile([0x1014, 0x2004]))

"""R8 and ProGuard mappings, and traces that are attached to another."""
from support import ShellTest, cut_trace, heap_dump, sample_app

MAPPING = """# compiler: R8
# {"id":"com.android.tools.r8.mapping","version":"2.2"}
app.Écran -> com.example.gallery.DetailActivity:
# {"id":"sourceFile","fileName":"Screen.kt"}
    android.graphics.Bitmap picture -> photo
    1:3:void app.Log.note(java.lang.String):40:42 -> a
    1:3:void show(int[],long):7 -> a
    boolean is empty() -> b
app.Loader -> com.example.gallery.ImageLoader:
    java.util.List watchers -> listeners
    int app.Base.count -> listeners
"""
NAMES = ("SELECT deobfuscated_name AS name FROM heap_graph_class WHERE deobfuscated_name NOT NULL UNION "
         "SELECT deobfuscated_field_name FROM heap_graph_reference WHERE deobfuscated_field_name NOT NULL")
RENAMED = ('"name"\n"app.Base.count | app.Loader.watchers"\n"app.Écran"\n"app.Écran.picture"\n'
           '"java.lang.Class<app.Loader>"\n')


class Mappings(ShellTest):
    @classmethod
    def setUpClass(cls):
        cls.app = sample_app()

    def setUp(self):
        super().setUp()
        self.write("trace", self.app)
        self.write("map", MAPPING.encode())

    def test_classes_and_fields(self):
        self.assertEqual(self.output("trace", "--mapping", "map", "-Q", NAMES), RENAMED)

    def test_a_frame_without_a_line_is_the_outermost_method(self):
        self.write("stacks", b"com.example.gallery.DetailActivity.b;com.example.gallery.DetailActivity.a 5\n")
        self.assertEqual(self.output("convert", "collapsed", "stacks", "--mapping", "map"),
                         "app.Écran.is empty;app.Écran.show 5\n")

    def test_a_package_limits_a_mapping(self):
        self.write("stacks", b"com.example.gallery.DetailActivity.b 5\n")
        done = self.heapsql("stacks", "--mapping", "com.other=map", "-Q", "SELECT 1")
        self.assertIn(b"mapping for com.other matches nothing", done.stderr)
        self.assertEqual(self.output("trace", "--mapping", "com.example.gallery=map", "-Q", NAMES), RENAMED)

    def test_a_file_may_have_an_equals_sign_in_its_name(self):
        self.assertEqual(self.output("trace", "--mapping", self.write("v=2", MAPPING.encode()), "-Q", NAMES),
                         RENAMED)

    def test_text_as_it_was_saved(self):
        for data in (MAPPING.replace("\n", "\r\n").encode("utf-8-sig"), MAPPING.encode("utf-16"),
                     MAPPING.replace("\n", "\r").encode(), MAPPING.replace("\n", " \n\n").encode(),
                     MAPPING.replace("    ", "\t").encode(), MAPPING.replace("    ", "").rstrip().encode()):
            self.assertEqual(self.output("trace", "--mapping", self.write("map", data), "-Q", NAMES), RENAMED)

    def test_a_mapping_may_be_piped_in(self):
        self.assertEqual(self.output("trace", "--mapping", "-", "-Q", NAMES, stdin=MAPPING.encode()), RENAMED)

    def test_a_bad_mapping_is_refused_with_its_line(self):
        for data, cause in [
            (b"", "it is empty"), (heap_dump() + b"\0", "it is not text"),
            (MAPPING.encode("utf-16")[:-1], "UTF-16LE text is cut off"),
            (b"app.Kept\n", "line 1 is not a class"), (b"a -> b:\n  void f(in", "line 2 is incomplete"),
            (b"a -> b:\n  what\n", "line 2 is not a class, a field"),
            (b"a -> b:\nc -> b:\n", "two builds were mixed"),
        ]:
            self.assert_refused(["trace", "--mapping", self.write("map", data), "-Q", NAMES], cause)
        self.assert_refused(["trace", "--mapping", ".", "-Q", NAMES], "Is a directory")

    def test_the_environment_lists_mappings(self):
        self.env["PERFETTO_PROGUARD_MAP"] = "com.other=missing:com.example.gallery=map"
        done = self.heapsql("trace", "-Q", NAMES)
        self.assertEqual((done.returncode, done.stdout.decode()), (0, RENAMED))
        self.assertIn(b"missing: warning: PERFETTO_PROGUARD_MAP", done.stderr)
        self.assert_refused(["util", "deobfuscate", "trace"], "missing: cannot use the mapping")

    def test_deobfuscate_writes_what_can_be_appended(self):
        packets = self.heapsql("util", "deobfuscate", "--mapping", "map", "trace").stdout
        self.assertEqual(self.output("-", "-Q", NAMES, stdin=self.app + packets), RENAMED)
        self.assert_refused(["util", "deobfuscate", "trace"], "needs --mapping")
        self.assert_refused(["util", "deobfuscate", "--mapping", "map", "trace", "map"], "is an input")


class Attachments(ShellTest):
    def test_tables_join_across_traces(self):
        self.write("a=b", heap_dump(class_name=b"Crate"))
        sql = ("SELECT a.name, b.name, c.name FROM heap_graph_class a, old_heap_graph_class b, "
               "piped_heap_graph_class c")
        self.assertEqual(self.output("trace", "--attach", "old=a=b", "--attach", "piped=-", "-Q", sql,
                                     stdin=heap_dump(class_name=b"Bag")),
                         '"name","name","name"\n"Box","Crate","Bag"\n')

    def test_damage_in_an_attached_trace_counts(self):
        done = self.heapsql("trace", "--attach", f"old={self.write('cut', cut_trace())}", "--strict", "-Q",
                            "SELECT 1")
        self.assertEqual(done.returncode, 3)
        self.assertIn(b"heapsql: cut: warning", done.stderr)

    def test_mistakes(self):
        for values, cause in [
            (["trace"], "needs a name and a trace"), (["old="], "needs a name and a trace"),
            (["old=missing"], "missing: cannot open"), (["a-b=trace"], "letters and digits"),
            (["heap=trace"], "built-in table"), (["a=trace", "A=trace"], "attached already"),
        ]:
            flags = [f"--attach={value}" for value in values]
            self.assert_refused(["trace", *flags, "-Q", "SELECT 1"], cause)

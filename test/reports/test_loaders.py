"""Class loaders in top and report: a real JVM that redeploys, and dumps that are built by hand."""
import subprocess
from pathlib import Path

from support import PATIENCE, scratch_folder
from support.dumps import BYTE, OBJECT, Dump, DumpTest
from support.reporting import MIB, ReportTest, pick


class RealJvm(DumpTest, ReportTest):
    @classmethod
    def setUpClass(cls):
        cls.classes = scratch_folder(cls.addClassCleanup)
        subprocess.run(["javac", "-d", cls.classes, Path(__file__).with_name("Redeploy.java")], check=True)

    def old_loaders(self, mode):
        subprocess.run(["java", "-cp", self.classes, "Redeploy", self.classes, self.folder / f"{mode}.hprof",
                        mode], check=True, timeout=PATIENCE)
        return self.heap("report", f"{mode}.hprof")["old_loaders"]

    def test_a_thread_local_pins_the_old_loaders(self):
        leak, = self.old_loaders("local")
        self.assertEqual(pick([leak], "loader_count", "evidence", "held_by"),
                         [(3, "replaced", "java.lang.Thread.threadLocals")])
        self.assertEqual(leak["size"] // MIB, 3)
        self.assertTrue(leak["path"].endswith("Entry.value -> Redeploy$App$Context"), leak["path"])

        heap = self.heap("top", "local.hprof", "--by", "classloader", "--sort", "cumulative")
        self.assertEqual([(row["class_name"], row["class_count"], row["retained_size"] // MIB)
                          for row in heap["rows"][:4]], [("java.net.URLClassLoader", 2, 1)] * 4)
        self.assertEqual(sum(pick(heap["rows"], "size")), heap["size"])
        self.assertEqual(pick(heap["duplicate_classes"], "name", "loader_count", "count"),
                         [("Redeploy$App$Context", 4, 4), ("Redeploy$App", 4, 1)])
        self.assertEqual(self.refusal("show", "local.hprof", "Redeploy$App").count(", of class loader "), 4)

    def test_a_registry_pins_them(self):
        for mode, evidence in ("registry", "replaced"), ("registry-local-close", "closed"):
            leaks = self.old_loaders(mode)
            self.assertEqual(pick(leaks, "loader_count", "evidence"), [(3, evidence)])
            self.assertIn("static Redeploy.LISTENERS", leaks[0]["summary"])
        self.assertIn("threadLocals", leaks[0]["summary"])
        holders = self.heap("why", f"{mode}.hprof", str(leaks[0]["loader_id"]))["holders"]
        self.assertCountEqual(pick(holders, "level", "field_name", "root_type"),
                              [(0, "Redeploy.LISTENERS", None), (0, "java.lang.Thread.threadLocals", None),
                               (1, None, "THREAD_OBJECT")])
        self.output("redact", f"{mode}.hprof", "redacted")
        self.assertEqual(*(pick(rows, "size", "evidence", "held_by")
                           for rows in (leaks, self.heap("report", "redacted")["old_loaders"])))

    def test_no_leak(self):
        self.assertEqual(self.old_loaders("close"), [])
        self.assertEqual(self.heap("top", "close.hprof", "--by", "classloader")["duplicate_classes"], [])

    def test_tenants_that_run_side_by_side_are_no_leak(self):
        self.assertEqual(self.old_loaders("tenants-local-registry"), [])


class BuiltDumps(DumpTest, ReportTest):
    def setUp(self):
        super().setUp()
        self.dump = Dump()

    def deploy(self, loader, name="app/Servlet", held=0):
        """An instance of a class that has 1,000 bytes, and `held`, in static fields."""
        statics = {"cache": (OBJECT, self.dump.array(BYTE, bytes(984))), "held": (OBJECT, held)}
        return self.dump.instance(self.dump.add_class(name, statics=statics, loader=loader))

    def old_loaders(self, **fields):
        statics = {name: (OBJECT, value) for name, value in fields.items()}
        self.dump.root(self.dump.add_class("host/Server", statics=statics))
        return self.heap("report", self.write("dump", bytes(self.dump)))["old_loaders"]

    def test_tomcats_word_counts(self):
        dump = self.dump
        constants = {name: dump.new_id() for name in ("STARTED", "DESTROYED")}
        state = dump.add_class("org/apache/catalina/LifecycleState",
                               statics={name: (OBJECT, id) for name, id in constants.items()})
        for id in constants.values():
            dump.instance(state, id=id)
        loader = dump.add_class("org/apache/catalina/loader/WebappClassLoaderBase", {"state": OBJECT})
        first, second = (self.deploy(dump.instance(loader, constants["STARTED"])) for _ in range(2))
        undeployed = self.deploy(dump.instance(loader, constants["DESTROYED"]), "gone/Driver")
        leaks = self.old_loaders(driver=undeployed, busy=second,
                                 apps=dump.object_array(dump.add_class("[Lx;"), [first, second]))
        self.assertEqual(pick(leaks, "loader_count", "evidence", "held_by"),
                         [(1, "stopped", "static host.Server.driver")])
        names = pick(self.heap("top", "dump", "--by", "classloader")["rows"], "name")
        self.assertEqual([name.endswith(" (stopped)") for name in names].count(True), 1)

    def test_a_path_starts_at_the_loader_of_a_running_application(self):
        dump = self.dump
        constants = {name: dump.new_id() for name in ("STARTED", "DESTROYED")}
        state = dump.add_class("org/apache/catalina/LifecycleState",
                               statics={name: (OBJECT, id) for name, id in constants.items()})
        base = dump.add_class("org/apache/catalina/loader/WebappClassLoaderBase", {"state": OBJECT})
        loader = dump.add_class("host/WebappClassLoader", {"data": OBJECT}, superclass=base)
        self.old_loaders(**{
            name: dump.instance(loader, dump.instance(dump.add_class(name)), dump.instance(state, id=id))
            for name, id in constants.items()})
        self.assertEqual([self.heap("why", "dump", name)["paths"][0]["short_path"] for name in constants], [
            "host.WebappClassLoader.data (of a running web application) -> STARTED",
            "static host.Server.DESTROYED -> host.WebappClassLoader.data -> DESTROYED"])

    def test_each_version_holds_the_one_before(self):
        kind, app = self.dump.add_class("host/Loader"), 0
        for _ in range(3):
            app = self.deploy(self.dump.instance(kind), held=app)
        leak, = self.old_loaders(current=app)
        self.assertEqual((leak["loader_count"], leak["size"] // 1000, leak["held_by"]),
                         (2, 2, "static app.Servlet.held"))

    def test_a_loader_that_is_owned_or_softly_held_is_no_leak(self):
        dump = self.dump
        kind, slot = dump.add_class("host/Loader"), dump.add_class("host/Slot", {"loader": OBJECT})
        reference = dump.add_class("java/lang/ref/Reference", {"referent": OBJECT})
        soft = dump.add_class("java/lang/ref/SoftReference", superclass=reference)
        loaders = [dump.instance(kind) for _ in range(3)]
        apps = [*map(self.deploy, loaders)]
        slots = dump.object_array(dump.add_class("[Lx;"), [dump.instance(slot, id) for id in loaders[:2]])
        self.assertEqual(self.old_loaders(slots=slots, busy=apps[1], cache=dump.instance(soft, apps[2])), [])

    def test_what_two_loaders_share_is_neither_s(self):
        dump = self.dump
        kind, shared = dump.add_class("host/Loader"), dump.array(BYTE, bytes(9000))
        for _ in range(2):
            dump.root(self.deploy(dump.instance(kind), held=shared))
        self.assertEqual(self.rows(dump, """SELECT held_size / 1000, held_count, holder_id
            FROM heap_graph_loader_pins((SELECT group_concat(classloader_id) FROM heap_graph_class))"""),
                         [(1, 4, None)] * 2)

    def test_questions_without_an_answer(self):
        self.assert_refused(["top", "trace", "--by", "classloader"], "which loader")
        self.write("stacks", b"a 1\n")
        self.assertIn("--by needs", self.refusal("top", "stacks", "--by", "classloader"))
        self.assert_refused(["diff", "trace", "--by", "classloader"], "not 'classloader'")
        self.assertIn("joined by commas",
                      self.refusal("trace", "-Q", "SELECT * FROM heap_graph_loader_pins('x')"))


class MovedRoots(DumpTest, ReportTest):
    def dump_with(self, name, *root_tags):
        dump = Dump()
        loader_class = dump.add_class("shop/Loader", {"cache": OBJECT})
        for tag in root_tags:
            loader = dump.instance(loader_class, dump.array(BYTE, bytes(5000)))
            dump.add_class("shop/Main", loader=loader)
            dump.root(loader, tag=tag)
        return self.write(name, bytes(dump))

    def test_a_loader_that_changes_its_kind_of_root_is_no_new_path(self):
        unknown, monitor = 0xff, 0x07
        before = self.dump_with("before", unknown)
        self.assertEqual(self.heap("diff", before, self.dump_with("same", monitor)).get("new_paths", []), [])
        added, = self.heap("diff", before, self.dump_with("more", unknown, monitor))["new_paths"]
        self.assertRegex(added["path"], "shop.Loader$")

"""heapsql top, why and diff, on traces whose answers can be worked out by hand."""
import random
from collections import Counter

from support.reporting import ReportTest, gallery, graph, pick, process, profile

STACKS = {
    "main;ui::Button::draw(int);operator new(unsigned long);libc.so!malloc": 400,
    "main;ui::Label::draw();Pool::Alloc(unsigned long)": 200,
    "main;libnet.so!net::read();xmalloc;libc.so!malloc": 100,
    "main;libnet.so!net::read();grab": 50,
}


class Top(ReportTest):
    def top(self, *flags):
        return pick(self.heap("top", "trace", *flags)["rows"], "name", "size")

    def test_bytes_go_to_the_allocator_s_caller(self):
        self.trace(profile(STACKS))
        draws = [("ui::Button::draw(int)", 400), ("ui::Label::draw()", 200)]
        self.assertEqual(self.top(), [*draws, ("net::read()", 100), ("grab", 50)])
        self.assertEqual(self.top("--skip", "gr*"), [*draws, ("net::read()", 150)])
        self.assertEqual(self.top("--skip", "libnet.so", "--skip", "ui::*::draw"),
                         [("main", 700), ("grab", 50)])
        self.assertEqual(self.top("--keep-allocators")[0], ("malloc", 500))

    def test_skip_needs_no_namespace_and_ignores_parameters(self):
        self.trace(profile({"main;app::Pool::take(int)": 5, "main;app::use(app::Pool::Item*)": 3}))
        self.assertEqual(self.top("--skip", "Pool::*"), [("main", 5), ("app::use(app::Pool::Item*)", 3)])

    def test_the_class_of_a_lambda_or_call_operator(self):
        self.trace(profile({"f(int)::{lambda(char (*)())#1}::operator()(char (*)()) const": 4,
                            "void A::g<int>() const::{lambda()#2}::operator()()": 3, "F::operator()(int)": 2,
                            "B::my_operator(a::b)": 1}))
        self.assertEqual(self.top("--by", "class"),
                         [("f::{lambda#1}", 4), ("A::g::{lambda#2}", 3), ("F", 2), ("B", 1)])

    def test_other_groupings(self):
        self.trace(profile(STACKS))
        self.assertEqual(self.top("--by", "library"), [("libapp.so", 650), ("libnet.so", 100)])
        self.assertEqual(self.top("--by", "class")[:2], [("ui::Button", 400), ("ui::Label", 200)])
        self.assertEqual(pick(self.heap("top", "trace", "--by", "stack")["rows"], "stack")[-1],
                         "grab <- net::read() <- main")

    def test_tags(self):
        self.trace(profile({"[tag]!audio;main;a": 5, "[tag]!audio;main;b": 6, "[tag]!mesh;main;a": 7,
                            "main;a": 1}))
        self.assertEqual(self.top("--by", "tag"), [("audio", 11), ("mesh", 7), ("(no tag)", 1)])
        self.assertEqual(self.top(), [("a", 13), ("b", 6)])

    def test_total(self):
        self.trace(profile({"churn": 900, "kept": 5}, {"kept": 5}))
        self.assertEqual(self.top(), [("kept", 5)])
        self.assertEqual(pick(self.heap("top", "trace", "--total")["rows"], "size", "percent"),
                         [(900, 99.45), (5, 0.55)])
        self.write("trace", gallery())
        self.assertIn(("com.example.gallery.DetailActivity", 688), self.top())
        self.assertIn(("com.example.gallery.DetailActivity", 1032), self.top("--total"))
        self.assertIn("garbage has no root path", self.refusal("top", "trace", "--total", "--by", "stack"))

    def test_the_package_tree_keeps_ten_members_and_five_stacks(self):
        self.trace(profile({f"caller{c};ns::f{f}()": 100 * f + c for f in range(1, 13) for c in range(7)}))
        rows = self.heap("top", "trace", "--by", "package")["rows"]
        self.assertEqual(pick(rows, "level"), [0] + [1, 2, 2, 2, 2, 2] * 10)
        self.assertEqual(pick(rows[:3], "name", "size", "count", "average_size", "stack"),
                         [("ns", 54852, 84, 653, None), ("ns::f12()", 8421, 7, 1203, None),
                          ("ns::f12()", 1206, 1, 1206, "ns::f12() <- caller6")])

    def test_a_heap_dump_has_packages_but_no_functions(self):
        self.trace(graph({"a": ("app.ui.A", 3, 10), "b": ("app.ui.B", 1, 20), "c": ("app.C", 1, 40)}))
        rows = self.heap("top", "trace", "--by", "package")["rows"]
        self.assertEqual([(row["name"], row["size"]) for row in rows if row["level"] == 0][:2],
                         [("app.ui", 50), ("app", 40)])
        self.assertIn("--by", self.refusal("top", "trace", "--by", "function"))

    def test_random_profiles_add_up_as_their_stacks_do(self):
        generator = random.Random(5)
        for _ in range(10):
            stacks = [";".join(generator.choices(["a", "b", "c", "malloc"], k=generator.randint(1, 6)))
                      for _ in range(30)]
            dumps = [{stack: generator.randint(0, 3) * 10 for stack in stacks} for _ in range(3)]
            expected = Counter()
            for stack, size in dumps[1].items():
                frames = stack.split(";")
                frames = [name for name, caller in zip(frames, [None, *frames]) if name != caller]
                while len(frames) > 1 and frames[-1] == "malloc":
                    frames.pop()
                expected[" <- ".join(reversed(frames))] += size
            rows = self.heap("top", self.trace(profile(*dumps)), "--by", "stack", "--dump", "2", "-n",
                             "all")["rows"]
            self.assertCountEqual(pick(rows, "stack", "size"), (+expected).items())


class Why(ReportTest):
    def setUp(self):
        super().setUp()
        self.trace(graph({"few": ("app.Item", 2, 10), "many": ("app.Item", 5, 10),
                          "other": ("app.ItemView", 1, 7)}),
                   profile(STACKS))

    def test_paths_are_grouped_with_their_fields(self):
        for name in "app.Item", "Item":
            self.assertEqual(
                pick(self.heap("why", "trace", name)["paths"], "instance_count", "size", "path"),
                [(count, 10 * count, f"root: a class that is never unloaded -> static app.Main.{field} -> "
                  "java.lang.Object[] -> app.Item") for count, field in ((5, "many"), (2, "few"))])

    def test_patterns_and_arrays(self):
        self.assertEqual(self.heap("why", "trace", "app.Item*")["instance_count"], 8)
        self.assertEqual(self.heap("why", "trace", "Object[]")["instance_count"], 3)

    def test_a_class_without_instances_stands_for_its_static_fields(self):
        for name in "app.Main", "Main":
            self.assertEqual(pick(self.heap("why", "trace", name)["paths"], "class_name", "size"),
                             [("java.lang.Class<app.Main>", 77)])

    def test_an_object(self):
        path = self.heap("why", "trace", "ItemView")["paths"][0]
        self.assertEqual(self.heap("why", "trace", str(path["object_id"]))["paths"], [path])
        self.assert_refused(["why", "trace", "999"], "no object 999")

    def test_garbage_is_called_that(self):
        self.write("trace", gallery())
        garbage = self.output("trace", "-Q",
                              "SELECT id FROM heap_graph_object WHERE NOT reachable").split()[1]
        self.assertIn("is garbage", self.output("why", "trace", garbage))

    def test_a_function_or_library(self):
        for name in "net::read", "read", "libnet.so":
            self.assertEqual(pick(self.heap("why", "trace", name)["stacks"], "size"), [100, 50])

    def test_near_names_are_suggested(self):
        self.assertTrue(self.refusal("why", "trace", "Itme").endswith("Did you mean:\n  app.Item\n"))
        self.assertTrue(self.refusal("why", "trace", "org.item").endswith("\n  app.Item\n  app.ItemView\n"))
        self.assertIn("  ui::Button::draw\n", self.refusal("why", "trace", "drw"))
        self.assertNotIn("Did you mean", self.refusal("why", "trace", "Zeppelin"))


class Diff(ReportTest):
    def test_classes_and_paths_are_matched_by_name(self):
        self.trace(graph({"same": ("Same", 9, 100), "less": ("Less", 5, 10), "more": ("More", 1, 10)}),
                   name="before")
        self.trace(graph({"new": ("New", 2, 10), "more": ("More", 9, 10), "same": ("Same", 9, 100)}, pid=8))
        heap = self.heap("diff", "before", "trace")
        self.assertEqual((heap["before_size"], heap["size"], heap["growth"]), (960, 1010, 50))
        self.assertEqual(pick(heap["rows"], "name", "growth", "count_growth"),
                         [("More", 80, 8), ("New", 20, 2), ("Less", -50, -5)])
        self.assertEqual(pick(heap["grown"], "growth", "status"), [(80, None), (20, "new")])
        self.assertEqual(pick(heap["new_paths"], "size", "path"),
                         [(20, "root: a class that is never unloaded -> static app.Main.new -> "
                           "java.lang.Object[]")])

    def test_two_dumps_of_one_trace(self):
        self.trace(profile({"a;x": 10}, {"a;x": 30, "b;x": 5}, {"a;x": 20, "b;x": 50}))
        for flags, growth in ([], 60), (["--baseline-dump", "-2"], 35), (["--dump", "2"], 25):
            self.assertEqual(pick(self.heap("diff", "trace", *flags)["rows"], "name", "growth"),
                             [("x", growth)])
        self.assertEqual(pick(self.heap("diff", "trace", "--by", "stack")["rows"], "stack", "growth",
                              "status"),
                         [("x <- b", 50, "new"), ("x <- a", 10, None)])

    def test_processes_are_paired_by_name(self):
        for name, pids, sizes in ("before", (7, 8), (100, 10)), ("trace", (10, 9), (101, 500)):
            self.trace(*map(process, pids, ("one", "two")),
                       *(profile({"f": size}, pid=pid, sequence=pid) for pid, size in zip(pids, sizes)),
                       name=name)
        self.assertEqual(pick(self.json("diff", "before", "trace")["heaps"], "process_name", "growth"),
                         [("two", 490), ("one", 1)])

    def test_the_prompt_compares_with_a_file_or_an_attached_trace(self):
        self.trace(profile({"f": 10}), name="old")
        self.trace(profile({"f": 30}))
        text = self.output("trace", "--attach", "before=old", stdin=b".diff old\n.diff before\n.diff old\n")
        self.assertEqual(text.count("from 10 B to 30 B"), 3)
        self.write("own.sql", self.output("diff", "old", "trace", "--show-sql").encode())
        self.assertIn("from 10 B to 30 B", self.output("trace", "--attach", "before=old", "-q", "own.sql"))

    def test_nothing_to_compare_is_an_error(self):
        self.trace(profile({"f": 1}), name="native")
        self.assertIn("two dumps", self.refusal("diff", "native"))
        self.assertIn("in common", self.refusal("diff", "native", "trace"))
        self.assert_refused(["diff", "missing", "trace"], "missing: cannot open")
        self.write("stacks", b"a;b 1\n")
        self.assert_refused(["diff", "stacks", "stacks", "--html", "stacks"], "is an input")


class CutLists(ReportTest):
    def test_they_say_how_much_is_left(self):
        self.trace(profile(*({f"f{size}": times * size for size in (1, 2, 3, 4)} for times in (1, 10))))
        for command, key, rest in ((["top"], "rows", {"rows": 3, "size": 60}),
                                   (["top", "--by", "stack"], "rows", {"rows": 3, "size": 60}),
                                   (["report"], "suspects", {"rows": 3, "size": 60}),
                                   (["diff"], "rows", {"rows": 3, "growth": 54}),
                                   (["diff"], "grown", {"rows": 3, "growth": 54})):
            self.assertEqual(self.heap(*command, "trace", "-n", "1")[f"{key}_not_shown"], rest)
            self.assertNotIn(f"{key}_not_shown", self.heap(*command, "trace", "-n", "4"))
        for form in "table", "markdown":
            self.assertIn("and 3 more, 60 B in all", self.output("top", "trace", "-n", "1", "--format", form))

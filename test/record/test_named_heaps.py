"""heapsql_record.h, and the example that uses it."""
from support import PROJECT
from support.recorded import HELD, RecordTest, built, scene

BY_HEAP = "SELECT heap_name, sum(size), sum(count) FROM heap_profile_allocation GROUP BY 1"
BY_TAG = f"{HELD} SELECT heap_name, function, sum(size) FROM held WHERE mapping = '/[tag]' GROUP BY 1, 2"


def named(name):
    return scene(name, "named_heaps.c")


class NamedHeaps(RecordTest):
    def test_callbacks_run_only_when_recorded(self):
        self.assertEqual(self.run_command(*named("callbacks")).stdout, "working\n")
        self.assertEqual(self.record("--interval", "2k", *named("callbacks")),
                         "pool enabled at 2048\nworking\npool disabled\n")

    def test_samples_of_a_runtime_are_not_sampled_again(self):
        self.record(*named("own_samples"))
        self.assertEqual(self.held("own_samples", "runtime"), (11, 3))

    def test_heaps_stay_apart(self):
        self.record_exactly(*named("twin_heaps"))
        self.assertEqual(self.rows(BY_HEAP), [("left", 1000, 1), ("right", 550, 2)])

    def test_tags_apply_to_malloc_and_are_read_at_each_allocation(self):
        self.record_exactly(*named("tagged_malloc"))
        self.assertEqual(self.rows(BY_TAG), [("libc.malloc", "tag 1", 100), ("libc.malloc", "tag 2", 200)])
        self.assertEqual(self.held("tagged_malloc"), (307, 3))

    def test_header_is_clean_c99_and_cpp(self):
        for language in ["-xc", "-std=c99"], ["-xc++", "-std=c++11"]:
            done = self.run_command("cc", *language, "-Wall", "-Wextra", "-pedantic", "-fsyntax-only", "-I",
                                    PROJECT / "include", "-", input="#include <heapsql_record.h>\n")
            self.assertEqual((done.returncode, done.stderr), (0, ""))


class Example(RecordTest):
    def test_arena(self):
        arena = built(PROJECT / "examples/arena.c")
        self.assertEqual(self.record_exactly("--mmap", arena), self.run_command(arena).stdout)
        self.assertEqual(self.rows(BY_TAG), [
            ("engine", "meshes", 4_000_000),
            ("engine", "particles", 2_000_000),
            ("engine", "textures", 100 << 18)])
        self.assertEqual(self.held("arena_new", "mmap"), (128 << 20, 2))

    def test_arena_is_sampled(self):
        self.record(built(PROJECT / "examples/arena.c"))
        self.assertAlmostEqual(self.held("main", "engine")[0], 32_214_400, delta=1_000_000)

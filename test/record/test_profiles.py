"""What a recording holds."""
import mmap
import shutil
import signal

from support import HEAPSQL
from support.recorded import HELD, RecordTest, built, scene

COUNTERS = "counter JOIN process_counter_track AS t ON t.id = track_id"
TOTAL = "SELECT sum(size) FROM heap_profile_allocation"


class Sampling(RecordTest):
    def test_leak_is_estimated_at_the_default_interval(self):
        self.record(*scene("leak_among_churn"))
        size, count = self.held("keep_record")
        # The standard deviation is 0.8%.
        self.assertAlmostEqual(size, 60_000_000, delta=6_000_000)
        self.assertAlmostEqual(count, 500_000, delta=50_000)
        self.assertEqual(self.held("churn"), (0, 0))
        [(churned,)] = self.rows(f"{HELD} SELECT sum(size) FROM held WHERE function = 'churn' AND size > 0")
        self.assertAlmostEqual(churned / (500_000 * (515.5 + 300)), 1, delta=0.03)

    def test_leak_is_exact_at_interval_1(self):
        self.record_exactly(*scene("leak_among_churn"))
        self.assertEqual(self.rows(TOTAL), [(60_000_000,)])
        self.assertEqual(self.held("keep_record"), (60_000_000, 500_000))

    def test_every_function_is_counted_once(self):
        self.record_exactly(*scene("every_function"))
        self.assertEqual(self.held("every_function"), (1023, 10))

    def test_new_and_delete(self):
        self.record_exactly(built("operators.cc"))
        self.assertEqual(self.held("main"), (519, 4))


class Stacks(RecordTest):
    def test_stack_needs_no_frame_pointers(self):
        for program in built("allocations.c"), built("allocations.c", "-no-pie", name="fixed"):
            self.record_exactly(program, "close_descriptors")
            self.assertEqual(self.rows(f"{HELD} SELECT function FROM held WHERE height < 3 ORDER BY height"),
                             [("keep_record",), ("close_descriptors",), ("main",)])

    def test_many_stacks_and_a_deep_one(self):
        self.record_exactly(*scene("many_stacks"))
        self.assertEqual(self.rows("SELECT count(), sum(size) FROM heap_profile_allocation"),
                         [(2 ** 15 + 1, 120 * (2 ** 15 + 1))])
        self.assertEqual(self.rows("SELECT max(depth) BETWEEN 240 AND 255 FROM stack_profile_callsite"),
                         [(1,)])

    def test_unloaded_libraries_keep_their_names(self):
        shutil.copy(built("plugin.c", "-shared", "-fPIC", name="first.so"), self.folder)
        shutil.copy(built("plugin.c", "-shared", "-fPIC", "-DNAME=second", "-DSIZE=7", name="second.so"),
                    self.folder)
        for arguments in scene("plugins"), ["--guard", *scene("plugins_beside_threads")]:
            self.record_exactly(*arguments)
            self.assertEqual((self.held("first"), self.held("second")), ((10_000, 10), (70, 10)))


class Processes(RecordTest):
    def by_process(self):
        return self.rows(f"{HELD} SELECT sum(size) FROM held JOIN process USING (upid) WHERE height = 0 "
                         "GROUP BY upid ORDER BY start_ts")

    def test_threads_free_each_others_blocks(self):
        self.record_exactly(*scene("threads"))
        self.assertEqual(self.held("keep_record"), (4_800_000, 40_000))
        self.assertEqual(self.held("pass_block_on"), (0, 0))

    def test_child_has_only_what_it_allocates(self):
        for name, parent in ("fork_child", 3000), ("fork_by_system_call", 120):
            self.record_exactly(*scene(name))
            self.assertEqual(self.by_process(), [(parent,), (5000,)])
            self.assertEqual(self.rows("SELECT count() FROM process AS p JOIN process AS child "
                                       "ON child.parent_upid = p.upid AND child.name = p.name"), [(1,)])

    def test_fork_while_threads_allocate_under_a_fork_handlers_lock(self):
        self.record_exactly(*scene("fork_beside_threads"))
        self.assertEqual(self.held("leak_in_child"), (100_000, 20))

    def test_exec_frees_everything(self):
        self.record_exactly(*scene("exec_again"))
        self.assertEqual(self.by_process(), [(5000,)])
        self.assertEqual(self.rows("SELECT DISTINCT cmdline FROM heap_profile_allocation "
                                   "JOIN process USING (upid)"), [("again leak_in_child",)])

    def test_programs_that_a_script_runs(self):
        self.record_exactly("sh", "-c", '"$0" "$1"; "$0" "$1"; true', *scene("leak_in_child"))
        self.assertEqual(self.held("leak_in_child"), (10_000, 2))


class Mappings(RecordTest):
    def test_partial_unmaps_and_remaps(self):
        self.record("--mmap", *scene("arenas"))
        self.assertEqual(self.held("map_pages", "mmap"), (74 * mmap.PAGESIZE, 3))
        self.assertEqual(self.held("grow_arena", "mmap"), (50 * mmap.PAGESIZE, 1))

    def test_random_mappings_agree_with_a_map_of_pages(self):
        mapped = int(self.record("--mmap", *scene("random_mappings")))
        self.assertEqual(self.held("random_mappings", "mmap")[0], mapped)

    def test_mappings_are_left_out_unless_asked_for(self):
        self.record(*scene("arenas"))
        self.assertEqual(self.held("arenas", "mmap"), (0, 0))


class Dumps(RecordTest):
    SERVED = f"{HELD} SELECT sum(size) FROM held WHERE function = 'serve' GROUP BY ts"

    def leak_a_megabyte(self, process):
        process.stdin.write(b"x")
        self.assertEqual(process.stdout.read(1), b"x")

    def test_signal_dumps_and_a_killed_program_loses_nothing(self):
        for flags, number in ([], signal.SIGUSR1), (["--signal", "sighup"], signal.SIGHUP):
            process = self.start(*flags, *scene("serve"))
            self.leak_a_megabyte(process)
            process.send_signal(number)
            self.await_rows(self.SERVED, [(1_000_000,)])
            self.leak_a_megabyte(process)
            self.leak_a_megabyte(process)
            process.stdin.close()
            self.assertEqual(process.wait(), -signal.SIGKILL)
            self.assertEqual(self.rows(self.SERVED), [(1_000_000,), (2_000_000,)])

    def test_timed_dumps_outlast_a_killed_heapsql(self):
        process = self.start("--every", "20ms", *scene("serve"))
        for megabytes in 1, 2:
            self.leak_a_megabyte(process)
            self.await_rows(TOTAL, [(megabytes * 1_000_000,)])
        process.kill()
        process.wait()
        self.assertEqual(self.query("SELECT size FROM heap_profile_allocation")[1], [(1_000_000,)] * 2)
        self.assertEqual(self.query(f"SELECT count() > 1 FROM {COUNTERS} WHERE name = 'mem.rss'")[1], [(1,)])

    def test_memory_counters_are_taken_at_exit(self):
        self.record(*scene("leak_among_churn"))
        [(resident,)] = self.rows(f"SELECT value FROM {COUNTERS} WHERE name = 'mem.rss.anon' "
                                  "AND ts = (SELECT max(ts) FROM heap_profile_allocation)")
        self.assertAlmostEqual(resident, 66_000_000, delta=6_000_000)


class Reports(RecordTest):
    def test_trace_names_its_recorder(self):
        self.record("true")
        self.assertEqual(self.rows("SELECT str_value FROM metadata WHERE name = 'trace_attribute.recorder'"),
                         [(self.run_command(HEAPSQL, "--version").stdout.strip(),)])

    def test_only_memory_that_passes_malloc_by_is_a_custom_allocator(self):
        for name in "free_each_at_once", "keep_tiny_blocks", "fill_own_pool":
            for flags in [], ["--interval", "1"], ["--guard"]:
                with self.subTest(name=name, flags=flags):
                    self.record(*flags, *scene(name))
                    report = self.run_command(HEAPSQL, "report", "--format", "json", "trace")
                    self.assertEqual(report.returncode, 0, report.stderr)
                    self.assertEqual('"custom_allocator"' in report.stdout, name == "fill_own_pool")

    def test_top_names_the_leak(self):
        self.record(*scene("leak_among_churn"))
        top = self.run_command(HEAPSQL, "top", "trace", "--format", "csv").stdout
        self.assertIn("keep_record", top.splitlines()[1])

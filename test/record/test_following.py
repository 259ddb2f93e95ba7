"""What a recording follows, and the gaps that it admits to."""
import os
import shutil
import signal
import subprocess
import sys
import tempfile

from support import HEAPSQL, PROJECT
from support.recorded import HELD, SOURCES, RecordTest, built, scene, static_program

CALLS = ["execve", "execv", "execvp", "execvpe", "execl", "execlp", "execle", "fexecve", "execveat",
         "posix_spawn", "posix_spawnp", "system", "popen", "syscall"]
GAPS = "SELECT message FROM trace_warning"


class FollowingTest(RecordTest):
    def assert_stored_gap(self, sentence):
        done, rows = self.query(GAPS, "--strict")
        self.assertEqual(done.returncode, 3)
        self.assertRegex("\n".join(message for message, in rows), sentence)

    def assert_gap(self, sentence, *arguments):
        done = self.try_record(*arguments)
        self.assertEqual(done.returncode, 0)
        self.assertRegex(done.stderr, sentence)
        self.assert_stored_gap(sentence)

    def assert_whole(self, *arguments):
        done = self.try_record(*arguments)
        self.assertNotIn("heapsql:", done.stderr)
        self.assertEqual(self.rows(GAPS), [])

    def need_root(self):
        if os.getuid() != 0:
            self.skipTest("only root can become another user")


class Children(FollowingTest):
    def test_cleared_environment_is_followed_through_every_call(self):
        for call in CALLS:
            with self.subTest(call):
                self.record_exactly(built("launches.c"), call, *scene("leak_in_child"))
                self.assertEqual(self.held("leak_in_child"), (5000, 1))

    def test_environment_gains_only_the_recorders_variables(self):
        lines = self.record("env", "-i", "A=1", "LD_PRELOAD=libm.so.6", "printenv").splitlines()
        self.assertEqual([line.split("=")[0] for line in lines], ["A", "LD_PRELOAD", "HEAPSQL_RECORDING"])
        self.assertTrue(lines[1].endswith("/libheapsql_record.so:libm.so.6"))

    def test_static_child_is_a_gap_through_every_call(self):
        for call in CALLS:
            with self.subTest(call):
                self.assert_gap("was not recorded: it is statically linked", built("launches.c"), call,
                                *static_program())

    def test_exec_behind_the_recorders_back_is_a_gap(self):
        self.assert_gap("its exit was not seen", built("launches.c"), "unseen", *scene("leak_in_child"))

    def test_static_child_that_is_spawned_in_another_folder_is_a_gap(self):
        (self.folder / "inner").mkdir()
        shutil.copy(built("peaks.c", "-static", name="static_peaks"), self.folder / "inner/program")
        self.assert_gap("statically linked", *scene("spawn_in_folder", "lives.c"))

    def test_many_gaps_are_counted(self):
        script = 'for i in $(seq 50); do cp "$0" static$i; ./static$i "$1"; done'
        self.assert_gap("has 31 more gaps", "sh", "-c", script, *static_program())

    def test_another_user_is_a_gap(self):
        self.need_root()
        script = "import os; os.setuid(65534); os.execv('/bin/true', ['true'])"
        self.assert_gap("true was not recorded: it ran as another user", sys.executable, "-c", script)
        self.assert_gap("lives was not recorded: .* as another user", *scene("fork_as_nobody", "lives.c"))

    def test_setuid_child_is_a_gap(self):
        self.need_root()
        program = shutil.copy("/bin/true", self.folder)
        os.chown(program, 65534, 65534)
        os.chmod(program, 0o4755)
        self.assert_gap("it is setuid", "sh", "-c", "./true; :")

    def test_everyday_commands_are_whole(self):
        shutil.copyfile(static_program()[0], self.folder / "not_executable")
        (self.folder / "Makefile").write_text(
            f"all:\n\tcc -I {PROJECT}/include -o arena {PROJECT}/examples/arena.c\n\t./arena | sort > out\n")
        self.assert_whole("make", "-j2")
        self.assert_whole("sh", "-c", "sleep 60 & kill $!; no-such-program; ./not_executable; ldd ./arena; "
                                      "echo 'echo a' > plain; chmod +x plain; env -i ./plain; yes | head -1")

    def test_processes_with_one_pid_in_different_namespaces_stay_apart(self):
        unshare = "unshare --user --map-root-user --pid --fork --mount-proc"
        if self.run_command(*unshare.split(), "true").returncode:
            self.skipTest("namespaces are not allowed here")
        one = f'{unshare} "$0" "$1"'
        for flags in [], ["--every", "20ms"]:
            self.record_exactly(*flags, "sh", "-c", f"{one} & {one}; wait; {one}",
                                *scene("leak_later", "lives.c"))
            self.assertEqual(self.rows(f"{HELD} SELECT sum(size), parent.name FROM held "
                                       "JOIN process AS p USING (upid) "
                                       "JOIN process AS parent ON parent.upid = p.parent_upid "
                                       "WHERE function = 'leak_later' GROUP BY p.pid"),
                             [(5000, "unshare")] * 3)


class Endings(FollowingTest):
    def test_daemon_is_waited_for(self):
        self.assert_whole("--interval", "1", *scene("become_daemon", "lives.c"))
        self.assertEqual(self.held("leak_later"), (5000, 1))

    def test_background_job_is_waited_for_and_the_status_is_the_programs(self):
        done = self.try_record("--interval", "1", "sh", "-c", '"$0" "$1" & exit 7',
                               *scene("leak_later", "lives.c"))
        self.assertEqual(done.returncode, 7)
        self.assertEqual(self.held("leak_later"), (5000, 1))

    def test_ctrl_c_ends_the_wait_with_a_gap(self):
        process = self.start("sh", "-c", "exec 3<&0; cat <&3 2>&- &", stderr=subprocess.PIPE)
        self.assertIn(b"waiting for", process.stderr.readline())
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(), 0)
        self.assert_stored_gap(r"ended while process \d+ \(cat\) ran on")

    def test_child_that_heapsql_had_before_is_not_waited_for(self):
        script = 'exec "$0" record -o trace echo a > >(cat)'
        done = self.run_command("bash", "-c", script, HEAPSQL)
        self.assertEqual((done.stdout, done.stderr), ("a\n", ""))

    def test_unusual_exits_check_the_guards(self):
        for name in "overrun_in_quick_exit", "overrun_then_daemon", "overrun_then_exit_group":
            self.assertEqual(self.try_record("--guard", *scene(name, "lives.c")).returncode, 2)
            self.assertEqual(self.rows("SELECT kind FROM heap_error"), [("overrun",)])

    def test_trace_of_a_killed_heapsql_is_not_whole(self):
        process = self.start("cat")
        self.await_rows("SELECT count() FROM process WHERE name = 'cat'", [(1,)])
        process.kill()
        process.wait()
        self.assert_stored_gap("not finished")


class Allocators(FollowingTest):
    def test_every_new_and_delete_of_an_allocator_is_counted_once(self):
        for library in "jemalloc", "tcmalloc_minimal":
            for binding in "lazy", "now":
                program = built("operators.cc", f"-l{library}", f"-Wl,-z,{binding}", name=library + binding)
                for flags in [], ["--guard"]:
                    with self.subTest(library=library, binding=binding, flags=flags):
                        self.assertEqual(self.try_record("--interval", "1", *flags, program).returncode, 0)
                        self.assertEqual(self.rows(f"{HELD} SELECT sum(size), sum(count) FROM held "
                                                   "WHERE function = 'main' AND height = 0"), [(519, 4)])

    def test_an_allocators_own_calls_are_counted_once(self):
        for library in "jemalloc", "tcmalloc_minimal":
            program = built("extensions.cc", f"-D{library.upper()}", f"-l{library}", name=library)
            for flags in [], ["--guard"]:
                with self.subTest(library=library, flags=flags):
                    self.record_exactly(*flags, program)
                    self.assertEqual((self.held("extensions"), self.held("main")), ((7, 3), (15, 4)))

    def test_allocator_that_a_script_preloads(self):
        self.record_exactly("sh", "-c", 'LD_PRELOAD="libjemalloc.so.2 $LD_PRELOAD" "$0"',
                            built("operators.cc"))
        self.assertEqual(self.held("main"), (519, 4))

    def test_program_does_not_find_an_allocator_that_it_lacks(self):
        script = "import ctypes; print(hasattr(ctypes.CDLL(None), 'mallocx'))"
        self.assertEqual(self.record(sys.executable, "-c", script), "False\n")

    def test_what_an_allocator_maps_is_not_counted_again(self):
        library = built("own_malloc.c", "-shared", "-fPIC", name="allocator.so")
        self.record_exactly("--mmap", built("allocations.c", library, name="linked"), "leak_in_child")
        self.assertEqual(self.held("leak_in_child"), (5000, 1))
        self.assertEqual(self.held("leak_in_child", "mmap"), (0, 0))

    def test_built_in_malloc_is_a_gap_and_shows_as_mappings(self):
        program = built("allocations.c", SOURCES / "own_malloc.c", name="own")
        self.assert_gap("has a malloc built in", "--mmap", program, "leak_once_in_each_thread")
        self.assertEqual(self.query(f"{HELD} SELECT sum(count) FROM held WHERE function = 'keep_record'")[1],
                         [(5,)])

    def test_allocator_built_in_under_another_name_is_a_gap(self):
        program = built("peaks.c", "-Dfill=_rjem_malloc", name="prefixed")
        self.assert_gap("has a malloc built in", program, "hills")

    def test_allocator_that_is_loaded_late_is_a_gap(self):
        shutil.copy(built("own_malloc.c", "-shared", "-fPIC", name="allocator.so"), self.folder / "plugin.so")
        self.assert_gap("plugin.so was not recorded: it is an allocator", *scene("load_plugin", "lives.c"))


class Libraries(FollowingTest):
    def setUp(self):
        super().setUp()
        shutil.copy(built("swapping_plugin.c", "-shared", "-fPIC"), self.folder / "plugin.so")

    def test_deeply_bound_library_is_seen_and_guarded(self):
        for flags in [], ["--guard"]:
            self.record_exactly(*flags, *scene("deep_binding", "lives.c"))
            self.assertEqual((self.held("swap_block"), self.held("set_up")), ((3000, 1), (11, 1)))

    def test_guard_gives_way_to_a_wrapper_of_malloc(self):
        wrapper = built("malloc_wrapper.c", "-shared", "-fPIC")
        self.assert_gap("lives was not guarded: it has another wrapper of malloc", "--guard", "sh", "-c",
                        'LD_PRELOAD="$LD_PRELOAD:$0" "$@"', wrapper, *scene("deep_binding", "lives.c"))
        self.assertEqual(self.query("SELECT count(*) FROM heap_error")[1], [(0,)])

    def test_beside_a_wrapper_of_malloc_only_a_deeply_bound_library_is_a_gap(self):
        wrapped = ["sh", "-c", 'LD_PRELOAD="$LD_PRELOAD:$0" "$@"',
                   built("malloc_wrapper.c", "-shared", "-fPIC")]
        self.assert_whole(*wrapped, *scene("load_plugin", "lives.c"))
        self.assert_gap("plugin.so was not recorded: .* RTLD_DEEPBIND", *wrapped,
                        *scene("deep_binding", "lives.c"))
        self.try_record(*wrapped, *scene("deep_binding_then_kill", "lives.c"))
        self.assert_stored_gap("RTLD_DEEPBIND")

    def test_another_link_namespace_is_a_gap(self):
        self.assert_gap("dlmopen", *scene("load_plugin_apart", "lives.c"))


class ChangedBinaries(FollowingTest):
    def test_deleted_and_overwritten_programs_keep_their_names(self):
        script = 'cp "$0" app; ./app leak_in_child; cp "$1" app; ./app only_growth; rm app'
        self.record_exactly("sh", "-c", script, built("allocations.c"), built("peaks.c"))
        self.assertEqual((self.held("leak_in_child"), self.held("fill")), ((5000, 1), (100_000, 1000)))

    def test_rebuilt_program_without_a_build_id_keeps_its_names(self):
        first, second = (built(source, "-Wl,--build-id=none", name=f"no_id_{source}")
                         for source in ("allocations.c", "peaks.c"))
        self.record_exactly("sh", "-c", 'cp "$0" app; ./app leak_in_child; cp "$1" app', first, second)
        self.assertEqual(self.held("leak_in_child"), (5000, 1))

    def test_large_program_keeps_its_names(self):
        script = 'cp "$0" app; truncate -s 200M app; ./app leak_in_child; rm app'
        self.record_exactly("sh", "-c", script, built("allocations.c"))
        self.assertEqual(self.held("leak_in_child"), (5000, 1))

    def test_program_that_can_be_neither_copied_nor_linked_is_held_open(self):
        if not os.access("/dev/shm", os.W_OK) or os.statvfs("/dev/shm").f_flag & os.ST_NOEXEC:
            self.skipTest("there is no second file system to run a program from")
        with tempfile.TemporaryDirectory(dir="/dev/shm") as elsewhere:
            program = shutil.copy(built("allocations.c"), elsewhere)
            os.truncate(program, 200 << 20)
            process = self.start(program, "serve")
            self.await_rows("SELECT count() > 0 FROM counter", [(1,)])
        process.communicate(b"x")
        self.assertEqual(self.held("serve"), (1_000_000, 1))

"""How `record` runs a program, and what it refuses."""
import fcntl
import os
import resource
import shutil
import signal
import sys
import termios
from pathlib import Path

from support import HEAPSQL, PROJECT
from support.recorded import RecordTest, built, scene, static_program

SCRIPT = """
import hashlib, json, subprocess, threading
texts = []
threads = [threading.Thread(target=lambda: texts.append(json.dumps(list(range(9999))))) for _ in range(3)]
[thread.start() for thread in threads], [thread.join() for thread in threads]
print(hashlib.sha1("".join(texts).encode()).hexdigest(), subprocess.check_output(["echo", "child"]))
"""
SQL = "SELECT hex(sha3(group_concat(printf('%x', value * value)))) FROM generate_series(1, 20000)"


class PassingThrough(RecordTest):
    def test_real_programs_give_the_same_output(self):
        compiler = ["cc", "-O1", "-S", "-o", "-", "-I", PROJECT / "include", PROJECT / "examples/arena.c"]
        for command in [sys.executable, "-c", SCRIPT], ["sqlite3", ":memory:", SQL], compiler:
            alone = self.run_command(*command, check=True).stdout
            for flags in [], ["--guard", "--mmap"]:
                with self.subTest(program=command[0], flags=flags):
                    self.assertEqual(self.record(*flags, *command), alone)
                    self.assertEqual(self.rows("SELECT count() > 0 FROM heap_profile_allocation"), [(1,)])

    def test_streams_arguments_and_status(self):
        script = 'cat; echo "$@" >&2; exit 42'
        done = self.try_record("sh", "-c", script, "sh", "--help", "-o", "", input="in")
        self.assertEqual((done.returncode, done.stdout, done.stderr), (42, "in", "--help -o \n"))

    def test_descriptors_and_signal_settings_are_as_given(self):
        def set_signals():
            signal.signal(signal.SIGCHLD, signal.SIG_IGN)
            signal.signal(signal.SIGHUP, signal.SIG_IGN)
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR2])

        for command in ["grep", "^Sig[BI]", "/proc/self/status"], ["ls", "/proc/self/fd"]:
            self.assertEqual(self.record(*command, preexec_fn=set_signals),
                             self.run_command(*command, preexec_fn=set_signals).stdout)

    def test_signal_is_passed_on(self):
        process = self.start(*scene("serve"))
        process.stdin.write(b"x")
        process.stdout.read(1)
        process.terminate()
        self.assertEqual(process.wait(), -signal.SIGTERM)
        self.assertEqual(self.held("serve"), (1_000_000, 1))
        self.assertEqual(list(self.temporary.iterdir()), [])

    def test_ctrl_c_reaches_the_program_once(self):
        script = """
import signal
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT, signal.SIGTERM])
for _ in range(2):
    print(flush=True)
    number = signal.sigwait([signal.SIGINT, signal.SIGTERM])
raise SystemExit(int(number))
"""
        master, slave = os.openpty()
        self.addCleanup(os.close, master)
        self.addCleanup(os.close, slave)
        process = self.start(sys.executable, "-c", script, start_new_session=True,
                             preexec_fn=lambda: fcntl.ioctl(slave, termios.TIOCSCTTY, 0))
        process.stdout.read(1)
        process.send_signal(signal.SIGSTOP)  # Or the kernel could merge a second SIGINT with the first.
        os.write(master, b"\x03")
        process.stdout.read(1)
        process.send_signal(signal.SIGCONT)
        process.terminate()
        self.assertEqual(process.wait(), signal.SIGTERM)

    def test_other_preloads_stay(self):
        self.env["LD_PRELOAD"] = "libm.so.6"
        self.env["ASAN_OPTIONS"] = f"{self.env.get('ASAN_OPTIONS', '')}:verify_asan_link_order=0"
        self.assertTrue(self.record("printenv", "LD_PRELOAD").endswith("libheapsql_record.so:libm.so.6\n"))

    def test_default_output_is_named_and_told(self):
        done = self.run_command(HEAPSQL, "record", "true")
        [trace] = self.folder.glob("true-*.pftrace")
        self.assertIn(trace.name, done.stderr)

    def record_where_default_is_taken(self, program):
        script = 'echo mine | tee "$2-$$.pftrace" > "$2-$$-2.pftrace"; exec "$0" record "$1"'
        done = self.run_command("sh", "-c", script, HEAPSQL, program, os.path.basename(program))
        return done, [path for path in self.folder.glob("*.pftrace") if path.read_bytes() != b"mine\n"]

    def test_default_output_takes_a_free_name(self):
        done, [trace] = self.record_where_default_is_taken("true")
        self.assertEqual(done.returncode, 0)
        self.assertRegex(trace.name, r"^true-\d+-3\.pftrace$")
        self.assertIn(trace.name, done.stderr)
        self.assertEqual(len(list(self.folder.glob("*.pftrace"))), 3)
        trace.rename(self.folder / "trace")
        self.assertEqual(self.rows("SELECT count(*) FROM process WHERE name = 'true'"), [(1,)])

    def test_failed_recording_gives_its_default_name_back(self):
        self.env["TMPDIR"] = str(self.folder / "missing")
        done, made = self.record_where_default_is_taken("true")
        self.assertEqual((done.returncode, made), (1, []))

    def test_installed_under_a_path_with_a_space(self):
        prefix = self.folder / "my tools"
        for folder in "bin", "lib/heapsql":
            (prefix / folder).mkdir(parents=True)
        command = [shutil.copy(HEAPSQL, prefix / "bin"), "record", "-o", "trace", "--interval", "1",
                   *scene("leak_in_child")]
        self.assertIn("cannot find libheapsql_record.so", self.run_command(*command).stderr)
        shutil.copy(Path(HEAPSQL).with_name("libheapsql_record.so"), prefix / "lib/heapsql")
        self.assertEqual(self.run_command(*command).stderr, "")
        self.assertEqual(self.held("leak_in_child"), (5000, 1))


class Refusals(RecordTest):
    def assert_refused(self, arguments, cause, status=1):
        (self.folder / "trace").write_text("earlier")
        done = self.try_record(*arguments)
        self.assertEqual((done.returncode, done.stdout), (status, ""))
        self.assertRegex(done.stderr, r"\Aheapsql: [^\n]+\n\Z")
        self.assertIn(cause, done.stderr)
        self.assertEqual((self.folder / "trace").read_text(), "earlier")

    def test_bad_flags(self):
        for flags in (["--interval", "0"], ["--interval", "1G"], ["--interval", "-1"], ["--every", "0"],
                      ["--every", "soon"], ["--every", "9999999999h"], ["--signal", "KILL"],
                      ["--signal", "x"], ["--quarantine", "1M"], ["--quarantine", "big", "--guard"]):
            self.assert_refused([*flags, "echo", "ran"], flags[0])
        self.assert_refused([], "no program")

    def test_programs_that_cannot_run(self):
        script = self.folder / "script"
        script.write_text("#!/no/such/interpreter\n")
        self.assert_refused(["no-such-program"], "No such file", 127)
        self.assert_refused(["./script"], "Permission denied", 126)
        script.chmod(0o755)
        self.assert_refused(["./script"], "No such file", 127)

    def test_static_program(self):
        self.assert_refused(static_program(), "statically linked")
        script = self.folder / "script"
        script.write_text(f"#! {' '.join(static_program())}\n")
        script.chmod(0o755)
        self.assert_refused(["./script"], "statically linked")

    def test_setuid_program(self):
        program = shutil.which("su")
        if os.getuid() == 0:
            program = shutil.copy(built("mistakes.c"), self.folder)
            os.chown(program, 65534, 65534)
            os.chmod(program, 0o4755)
        if not program or not os.stat(program).st_mode & 0o4000:
            self.skipTest("there is no setuid program of another user")
        self.assert_refused([program, "--version"], "setuid")

    def test_bad_outputs(self):
        program = shutil.copy("/bin/echo", self.folder)
        for output, cause in ("-", "of its own"), ("no/folder", "cannot write"), (program, "is an input"):
            done = self.run_command(HEAPSQL, "record", "-o", output, program, "ran")
            self.assertEqual((done.returncode, done.stdout), (1, ""))
            self.assertIn(cause, done.stderr)

    def test_missing_temporary_folder(self):
        self.env["TMPDIR"] = "nowhere"
        self.assert_refused(["true"], "nowhere: cannot make a folder")


class Failures(RecordTest):
    def test_full_ledger_is_data_loss_and_spares_the_program(self):
        done = self.try_record("--interval", "1", "sh", "-c", 'ulimit -f 256; exec "$0" "$1"',
                               *scene("many_stacks"))
        self.assertEqual(done.returncode, 0)
        self.assertIn("allocations are missing", done.stderr)
        done, rows = self.query("SELECT count() > 100 FROM heap_profile_allocation", "--strict")
        self.assertEqual((done.returncode, rows), (3, [(1,)]))

    def older_trace(self):
        self.record("true")
        return (self.folder / "trace").read_bytes()

    def assert_only_file_is(self, trace):
        self.assertEqual((self.folder / "trace").read_bytes(), trace)
        self.assertEqual(sorted(os.listdir(self.folder)), ["tmp", "trace"])

    def test_trace_that_cannot_be_written_spares_the_older_one(self):
        def limit_files():
            resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 19, resource.RLIM_INFINITY))

        older = self.older_trace()
        script = 'ulimit -S -f unlimited; sleep 0.2; "$0" "$1"; echo ran'
        for flags in [], ["--every", "10ms"]:
            done = self.try_record(*flags, "--interval", "1", "sh", "-c", script, *scene("many_stacks"),
                                   preexec_fn=limit_files)
            self.assertEqual((done.returncode, done.stdout), (1, "ran\n"))
            self.assertIn("trace: cannot write", done.stderr)
            self.assert_only_file_is(older)

    def test_program_that_never_starts_leaves_no_trace_and_spares_an_older_one(self):
        library = built("plugin.c", "-shared", "-fPIC", "-Wl,-soname,missing.so", name="renamed.so")
        program = built("peaks.c", "-Wl,--no-as-needed", library, name="lacks_library")
        self.assertEqual(self.try_record(program).returncode, 127)
        self.assertEqual(os.listdir(self.folder), ["tmp"])
        older = self.older_trace()
        self.assertIn("nothing was recorded", self.try_record(program).stderr)
        self.assert_only_file_is(older)

    def test_older_trace_is_replaced_by_a_whole_one(self):
        older = self.older_trace()
        newer = self.older_trace()
        self.assertNotEqual(newer, older)
        self.assert_only_file_is(newer)

    def test_profile_of_another_kind_is_replaced_only_by_force(self):
        (self.folder / "trace").write_text("main;work 64\n")
        self.assertEqual(self.try_record("true").returncode, 1)
        self.assert_only_file_is(b"main;work 64\n")
        self.record("--force", "true")
        self.assertEqual(self.rows("SELECT heap_name FROM heap_profile_sampling WHERE NOT is_peak"),
                         [("libc.malloc",)])

    def test_overwritten_ledger(self):
        scribble = """
import glob, os, random, signal, sys, time
random.seed(sys.argv[1])
[path] = glob.glob(os.environ["TMPDIR"] + "/*")
while not glob.glob(path + "/.0*"):  # heapsql is about to rename it.
    os.kill(os.getppid(), signal.SIGUSR1)
    time.sleep(0.05)
with open(glob.glob(path + "/.0*")[0], "r+b", 0) as ledger:
    used = int.from_bytes(ledger.read(4), sys.byteorder)
    for place in random.sample(range(8000, used), 300):
        os.pwrite(ledger.fileno(), random.randbytes(1), place)
    os.pwrite(ledger.fileno(), (used + 800).to_bytes(4, sys.byteorder), 0)
    os.pwrite(ledger.fileno(), b"\\xff" * 800, used)
    os.kill(os.getpid(), signal.SIGKILL)
"""
        for seed in "123":
            done = self.try_record("--interval", "64k", sys.executable, "-c", scribble, seed)
            self.assertEqual(done.returncode, -signal.SIGKILL)
            self.assertIn("overwritten", done.stderr)

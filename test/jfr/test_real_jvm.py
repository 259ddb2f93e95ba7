"""Recordings that a JVM makes now, against what its own `jfr` tool reads from them."""
import collections
import json
import re
import subprocess
import time
from pathlib import Path

from support import PATIENCE, ndjson_rows
from support.jdks import newer_jdk, system_jdk
from support.reporting import ReportTest, pick

# Small buffers give many samples in a short run.
JVM = ["-Xmx64m", "-XX:+UseSerialGC", "-XX:TLABSize=32k", "-XX:-ResizeTLAB", "-cp", ".", "Leaky"]
LEAKS = "settings=profile,path-to-gc-roots=true"
TLABS = "jdk.ObjectAllocationInNewTLAB#enabled=true,jdk.ObjectAllocationOutsideTLAB#enabled=true"


class NewerJdk(ReportTest):
    jdk = staticmethod(newer_jdk)

    def setUp(self):
        super().setUp()
        self.tool("javac", "-d", ".", Path(__file__).with_name("Leaky.java"))

    def tool(self, name, *arguments):
        return subprocess.check_output([self.jdk() / name, *arguments], cwd=self.folder, timeout=PATIENCE)

    def record(self, options):
        self.tool("java", f"-XX:StartFlightRecording={options},filename=app.jfr", *JVM)

    def start(self, options, *flags):
        """Gives a JVM that has done its work."""
        command = [self.jdk() / "java", f"-XX:StartFlightRecording={options}", *flags, *JVM, "wait"]
        jvm = subprocess.Popen(command, cwd=self.folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.addCleanup(jvm.communicate)
        self.addCleanup(jvm.kill)
        self.assertIn(b"done\n", jvm.stdout)
        return jvm

    def events(self, names):
        printed = self.tool("jfr", "print", "--json", "--stack-depth", "1", "--events", names, "app.jfr")
        return pick(json.loads(printed)["recording"]["events"], "values")

    def assert_functions_agree(self, names):
        expected = collections.Counter()
        for event in self.events(names):
            name = "[no stack]"
            for frame in (event["stackTrace"] or {"frames": []})["frames"]:
                owner = re.sub(r"(?<=\$\$Lambda).*|[+/.]0x.*", "", frame["method"]["type"]["name"])
                name = owner.replace("/", ".") + "." + frame["method"]["name"]
            expected[name] += event.get("weight", event.get("tlabSize", event.get("allocationSize")))
        heap = self.heap("top", "app.jfr", "-n", "all", "--keep-allocators", "--strict")
        self.assertEqual(dict(pick(heap["rows"], "name", "size")), dict(+expected))
        self.assertEqual((heap["size"], heap["rows"][0]["name"]), (expected.total(), "Leaky.churn"))

    def test_the_report_names_the_leaks_and_samples_count_once(self):
        self.record(f"{LEAKS},{TLABS}")
        self.assert_functions_agree("ObjectAllocationSample")
        suspects = self.json("report", "app.jfr", "-n", "all")["old_objects"]
        self.assertEqual(pick(suspects[:2], "held_by", "allocated_at"),
                         [("Leaky$Registry.open", "Leaky$Session.<init>, line 17"),
                          ("static Leaky.LISTENERS", "Leaky.main, line 28")])
        self.assertEqual(sum(pick(suspects, "sample_count")), len(self.events("OldObjectSample")))
        self.json("check", "app.jfr", "--max-size", "1G", exit_code=3)


class SystemJdk(NewerJdk):
    jdk = staticmethod(system_jdk)

    def test_tlab_events_alone(self):
        self.record(f"jdk.ObjectAllocationSample#enabled=false,{TLABS}")
        self.assert_functions_agree("ObjectAllocationInNewTLAB,ObjectAllocationOutsideTLAB")
        notes = dict(pick(self.json("report", "app.jfr")["recording_notes"], "kind", "summary"))
        self.assertIn("path-to-gc-roots=true", notes["jfr_settings"])

    def test_several_chunks_and_only_the_last_old_objects(self):
        jvm = self.start(LEAKS)
        for _ in range(2):
            self.tool("jcmd", str(jvm.pid), "JFR.dump", "name=1", "path-to-gc-roots=true", "filename=app.jfr")
        self.assert_functions_agree("ObjectAllocationSample")
        done = self.heapsql("app.jfr", "--format", "ndjson", "-Q", "INCLUDE PERFETTO MODULE heapsql.jfr; "
                            "SELECT count(*), count(DISTINCT ts), sum(is_latest) FROM jfr_old_object")
        times = pick(self.events("OldObjectSample"), "startTime")
        self.assertEqual(ndjson_rows(done.stdout), [(len(times), 2, times.count(max(times)))])

    def test_the_repository_of_a_jvm_that_was_killed(self):
        jvm = self.start("settings=profile", "-XX:FlightRecorderOptions=repository=chunks")
        repository, = (self.folder / "chunks").iterdir()
        deadline = time.monotonic() + PATIENCE
        while b"Leaky.churn" not in self.heapsql("top", repository).stdout:  # It is flushed once a second.
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.2)
        jvm.kill()
        jvm.wait()
        self.assertIn("Leaky.churn", pick(self.heap("top", repository)["rows"], "name"))
        self.json("check", repository, "--heap", "jfr.allocations", "--max-size", "1G", exit_code=3)

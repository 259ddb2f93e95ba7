"""The four metrics, in each encoding and from each form of the command line."""
import json

from support import HOSTILE, ShellTest, data_text, heap_dump, protoc
from support.serving import BYTES

ALL = "java_heap_stats,java_heap_histogram,java_heap_class_stats,unsymbolized_frames"
STATS = """\
java_heap_stats {
  instance_stats {
    upid: 2
    process {
      name: "com.example.app"
      pid: 7
      is_kernel_task: false
    }
    samples {
      ts: 100
      heap_size: 48
      heap_native_size: 0
      obj_count: 3
      reachable_heap_size: 48
      reachable_heap_native_size: 0
      reachable_obj_count: 3
    }
  }
}
"""
FRAMES = """packet { trusted_packet_sequence_id: 2 timestamp: 5 profile_packet {
  strings { iid: 1 str: "libchrome.so" } strings { iid: 2 str: "\\001\\002\\003\\004efghijklmnopqrst" }
  mappings { iid: 1 path_string_ids: 1 build_id: 2 } frames { iid: 1 mapping_id: 1 rel_pc: 77 }
  callstacks { iid: 1 frame_ids: 1 }
  process_dumps { pid: 7 timestamp: 5 samples { callstack_id: 1 self_allocated: 8 alloc_count: 1 } }
  process_dumps { pid: 8 timestamp: 5 samples { callstack_id: 1 self_allocated: 8 alloc_count: 1 } } } }"""


def dump(pid, ts):
    """A Screen, which is an Activity, holds a byte array; another such array is garbage."""
    return f"""packet {{ trusted_packet_sequence_id: {pid + 10} timestamp: {ts} heap_graph {{ pid: {pid}
      types {{ id: 1 class_name: "Screen" }} types {{ id: 2 class_name: "byte[]" }}
      types {{ id: 3 class_name: "android.app.Activity" }}
      types {{ id: 4 class_name: "java.lang.Class<Screen>" }}
      types {{ id: 5 class_name: "java.lang.Class<android.app.Activity>" }}
      field_names {{ iid: 1 str: "pixels" }} field_names {{ iid: 2 str: "java.lang.Class.superClass" }}
      objects {{ id: 1 type_id: 1 self_size: 1023 reference_field_id: 1 reference_object_id: 2 }}
      objects {{ id: 2 type_id: 2 self_size: 2048 }} objects {{ id: 3 type_id: 2 self_size: 1100 }}
      objects {{ id: 4 type_id: 4 reference_field_id: 2 reference_object_id: 5 }}
      objects {{ id: 5 type_id: 5 }}
      roots {{ root_type: ROOT_JNI_GLOBAL object_ids: 1 }} }} }}"""


class MetricsTest(ShellTest):
    def encode(self, text):
        return self.write("encoded", protoc("--encode=hs.Trace", "trace", text.encode()))

    def compute(self, name, text):
        done = self.heapsql("metrics", "--run", name, "--output=json", self.encode(text))
        self.assertEqual(done.returncode, 0, done.stderr)
        return json.loads(done.stdout)[name]

    def test_both_forms_print_text(self):
        self.assertEqual(self.output("metrics", "--run", "java_heap_stats", "trace"), STATS)
        self.assertEqual(self.output("--run-metrics", "java_heap_stats, java_heap_stats", "trace"), STATS)

    def test_dumps_are_grouped_by_process_and_time(self):
        trace = dump(7, 10) + dump(8, 20) + dump(7, 30)
        for name in ALL.split(",")[:3]:
            self.assertEqual([(instance["process"]["pid"], [sample["ts"] for sample in instance["samples"]])
                              for instance in self.compute(name, trace)["instance_stats"]],
                             [(7, [10, 30]), (8, [20])])

    def classes(self, name):
        return self.compute(name, dump(7, 10))["instance_stats"][0]["samples"][0]["type_count"][:2]

    def test_the_histogram(self):
        no_native = {"native_size_kb": 0, "reachable_native_size_kb": 0}
        self.assertEqual(self.classes("java_heap_histogram"), [
            {"type_name": "Screen", "category": "android.app.Activity", "obj_count": 1,
             "reachable_obj_count": 1, "size_kb": 0, "reachable_size_kb": 0, **no_native},
            {"type_name": "byte[]", "obj_count": 2, "reachable_obj_count": 1, "size_kb": 3,
             "reachable_size_kb": 2, **no_native}])

    def test_class_stats(self):
        self.assertEqual([list(row.values()) for row in self.classes("java_heap_class_stats")],
                         [["Screen", False, 1, 1023, 0, 1, 1023, 0, 2, 3071, 0],
                          ["byte[]", True, 2, 3148, 0, 1, 2048, 0, 1, 2048, 0]])

    def test_an_address_is_listed_once_for_all_processes(self):
        self.assertEqual(self.compute("unsymbolized_frames", FRAMES), {"frames": [{
            "module": "/libchrome.so", "build_id": b"\1\2\3\4efghijklmnopqrst".hex(), "address": 77,
            "google_lookup_id": b"\4\3\2\1fehgijklmnop".hex() + "0"}]})

    def test_the_package_of_a_process(self):
        packages = """packet { packages_list {
          packages { name: "com.alone" uid: 10001 version_code: 3 debuggable: true }
          packages { name: "com.a" uid: 10002 } packages { name: "com.a.b" uid: 10002 } } }"""
        cases = [("other", 10001, "com.alone"), ("other", 1020001, "com.alone"),
                 ("other", 30001, "com.alone"), ("com.a.b:job", 10002, "com.a.b"), ("other", 10002, None),
                 ("com.a.c", 10002, "com.a"), ("com.a:sandbox", 99001, "com.a"), ("com.a", 10003, None)]
        trace = packages + "".join(
            f'packet {{ process_tree {{ processes {{ pid: {pid} ppid: 1 uid: {uid} cmdline: "{name}" }} }} }}'
            + dump(pid, pid) for pid, (name, uid, _) in enumerate(cases, 100))
        found = [instance["process"] for instance in self.compute("java_heap_stats", trace)["instance_stats"]]
        self.assertEqual([process.get("package", {}).get("package_name") for process in found],
                         [package for _, _, package in cases])
        self.assertEqual(found[1], {
            "name": "other", "uid": 20001, "android_user_id": 10, "pid": 101, "is_kernel_task": False,
            "package": {"package_name": "com.alone", "apk_version_code": 3, "debuggable": True}})

    def test_binary_and_text_are_the_same_message(self):
        gallery = data_text("gallery_app.textproto")
        odd_names = self.write("odd", heap_dump(process=HOSTILE, class_name=b"\\\"'" + b"x" * 20000))
        for trace in (self.encode(gallery), odd_names):
            binary, text = (self.heapsql("--run-metrics", ALL, "--metrics-output", name, trace).stdout
                            for name in ("binary", "text"))
            self.assertRegex(text, rb"\A[ -~\n]{1000,}\Z")
            text_as_binary = protoc("--encode=hs.Metrics", "metrics", text)
            self.assertEqual(protoc("--decode=hs.Metrics", "metrics", binary),
                             protoc("--decode=hs.Metrics", "metrics", text_as_binary))

    def test_json_is_valid_whatever_the_names_and_is_indented(self):
        self.write("odd", heap_dump(process=b"a\"\\\n\x1b\xff"))
        printed = self.output("metrics", "--run", ALL, "--output=json", "odd")
        parsed = json.loads(printed)
        self.assertEqual(list(parsed), ALL.split(","))
        process = parsed["java_heap_stats"]["instance_stats"][0]["process"]
        self.assertEqual(process["name"], "a\"\\\n\x1b\ufffd")
        self.assertEqual(printed, json.dumps(parsed, indent=2, ensure_ascii=False) + "\n")

    def test_sql_runs_before_and_after(self):
        self.write("pre.sql", f"CREATE TABLE t AS {BYTES}; SELECT 1 WHERE 0".encode())
        self.write("post.sql", b"SELECT * FROM t")
        for flags in (["metrics", "--run=java_heap_stats", "--pre=pre.sql", "--post-query=post.sql"],
                      ["--run-metrics=java_heap_stats", "--pre-metrics=pre.sql", "-q", "post.sql"]):
            self.assertEqual(self.output(*flags, "trace"), STATS + '"bytes"\n48\n')

    def test_binary_is_not_written_to_a_terminal(self):
        code, output = self.terminal("metrics", "--run", ALL, "--output=binary", "trace").finish()
        self.assertEqual((code, "redirect" in output), (1, True))

    def test_wrong_usage(self):
        self.write("rows.sql", b"SELECT 1")
        for arguments, cause in (
            (["metrics"], "no metric is named"), (["--run-metrics=,"], "no metric is named"),
            (["--run-metrics=android_cpu"], "Unknown metric android_cpu; heapsql has only java_heap_stats, "),
            (["metrics", "--run", ALL, "--output=xml"], "text, json or binary"),
            (["metrics", "--run", ALL, "--pre=rows.sql"], "must give no rows"),
            (["metrics", "--run", ALL, "--pre=-", "--post-query=-"], "cannot both"),
            (["--metrics-output=json"], "without --run-metrics"),
        ):
            with self.subTest(arguments):
                self.assert_refused([*arguments, "trace"], cause)

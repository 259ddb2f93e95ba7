"""What the reports' tests share: traces built from a few lines, and the commands' JSON."""
import json

from . import ShellTest, data_text, encode_trace

MIB = 1 << 20
CLOCKS = ("packet { clock_snapshot { clocks { clock_id: 6 timestamp: 0 } "
          "clocks { clock_id: 4 timestamp: 0 } } }")


def quoted(text):
    return '"' + "".join(f"\\{byte:03o}"
                         for byte in (text if isinstance(text, bytes) else text.encode())) + '"'


def encode(*texts):
    return encode_trace(CLOCKS, *texts)


def gallery(*others):
    return encode(*(data_text(f"gallery_app{name}.textproto") for name in ("", *others)))


def process(pid, name):
    return f"packet {{ process_tree {{ processes {{ pid: {pid} ppid: 1 cmdline: {quoted(name)} }} }} }}"


def profile(*dumps, pid=7, heap="libc.malloc", sequence=2, facts="sampling_interval_bytes: 1", peaks=()):
    """Each dump maps stacks to their live bytes. A stack is `outer;inner`, and a frame `[library!]name`.
    `peaks` are the indexes of the dumps that a recorder added."""
    stacks = list(dict.fromkeys(stack for dump in dumps for stack in dump))
    frames = list(dict.fromkeys(frame for stack in stacks for frame in stack.split(";")))
    parts = []
    for iid, frame in enumerate(frames, 1):
        library, _, name = frame.rpartition("!")
        parts.append(f"""mapping_paths {{ iid: {iid} str: {quoted(library or "libapp.so")} }}
            build_ids {{ iid: {iid} str: "\\xab\\xcd" }}
            mappings {{ iid: {iid} path_string_ids: {iid} build_id: {iid} }}
            function_names {{ iid: {iid} str: {quoted(name)} }}
            frames {{ iid: {iid} function_name_id: {iid} mapping_id: {iid} rel_pc: {iid} }}""")
    for iid, stack in enumerate(stacks, 1):
        frame_ids = [frames.index(frame) + 1 for frame in stack.split(";")]
        parts.append(f"callstacks {{ iid: {iid} frame_ids: {frame_ids} }}")
    start = f"packet {{ trusted_packet_sequence_id: {sequence}"
    packets = [f"{start} sequence_flags: 1 interned_data {{ {' '.join(parts)} }} }}"]
    live, allocated, freed, count = ({stack: 0 for stack in stacks} for _ in range(4))
    for index, dump in enumerate(dumps):
        samples = ""
        for iid, stack in enumerate(stacks, 1):
            change, live[stack] = dump.get(stack, 0) - live[stack], dump.get(stack, 0)
            allocated[stack] += max(change, 0)
            freed[stack] += max(-change, 0)
            count[stack] += change > 0
            samples += (f"samples {{ callstack_id: {iid} self_allocated: {allocated[stack]} "
                        f"self_freed: {freed[stack]} alloc_count: {count[stack]} }}")
        time = f"timestamp: {(index + 1) * 10 ** 9}"
        packets.append(f"""{start} {time} profile_packet {{ index: {index} process_dumps {{ pid: {pid} {time}
            heap_name: "{heap}" from_startup: true is_peak: {int(index in peaks)}
            {facts} {samples} }} }} }}""")
    return "\n".join(packets)


def graph(groups, pid=7, second=1):
    """`groups` maps a static field of app.Main to the class, number and size of the objects in its array."""
    objects, types, fields = [], [], []
    for iid, (field, (name, count, size)) in enumerate(groups.items(), 3):
        ids = list(range(iid * 100000 + 1, iid * 100000 + 1 + count))
        objects.append(f"objects {{ id: {iid * 100000} type_id: 2 reference_object_id: {ids} }}")
        objects += [f"objects {{ id: {id} type_id: {iid} self_size: {size} }}" for id in ids]
        types.append(f"types {{ id: {iid} class_name: {quoted(name)} }}")
        fields.append(f'field_names {{ iid: {iid} str: "java.lang.Object[] app.Main.{field}" }}')
    iids = list(range(3, 3 + len(groups)))
    return f"""packet {{ trusted_packet_sequence_id: {100 * pid + second} timestamp: {second * 10 ** 9}
        heap_graph {{ pid: {pid} roots {{ root_type: ROOT_STICKY_CLASS object_ids: 1 }}
        objects {{ id: 1 type_id: 1 reference_field_id: {iids}
                   reference_object_id: {[i * 100000 for i in iids]} }}
        {" ".join(objects + types + fields)}
        types {{ id: 1 class_name: "java.lang.Class<app.Main>" kind: KIND_CLASS }}
        types {{ id: 2 class_name: "java.lang.Object[]" kind: KIND_ARRAY }} }} }}"""


def pick(rows, *keys):
    return [tuple(row[key] for key in keys) if len(keys) > 1 else row[keys[0]] for row in rows]


class ReportTest(ShellTest):
    def trace(self, *texts, name="trace"):
        return self.write(name, encode(*texts))

    def json(self, *arguments, exit_code=0):
        done = self.heapsql(*arguments, "--format", "json")
        self.assertEqual(done.returncode, exit_code, done.stderr + done.stdout)
        return json.loads(done.stdout)

    def heap(self, *arguments):
        return self.json(*arguments)["heaps"][0]

    def notes(self, *arguments):
        return dict(pick(self.heap("report", *arguments)["notes"], "kind", "summary"))

    def refusal(self, *arguments):
        done = self.heapsql(*arguments)
        self.assertEqual((done.returncode, done.stdout), (1, b""))
        return done.stderr.decode()

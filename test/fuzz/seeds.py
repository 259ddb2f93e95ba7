"""Makes each fuzz target's first inputs from the project's other tests.

usage: HEAPSQL=PROGRAM seeds.py FOLDER    writes FOLDER/TARGET/*
"""
import gzip
import shutil
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

from support import HEAPSQL, dumps, field, heap_dump, heap_profile, recordings, sample_app, snapshots
from support.archives import zip_of
from support.cases import CASES, read_case
from support.profilers import SAMPLES
from support.samples import PPROF

HERE = Path(__file__).resolve().parent


def diff_test_seeds():
    for path in sorted(CASES.rglob("*.test")):
        sections, data = read_case(path)
        name = f"{path.parent.name}-{path.stem}"
        if sections[0][0] == "text":
            yield "text", name, data
            yield "text", f"{name}-utf16", data.decode().encode("utf-16")
        else:
            yield "trace", name, data
        for number, (heading, body) in enumerate(sections):
            if heading == "query" and "limit" not in path.stem:  # Reaching a limit takes libFuzzer seconds.
                yield "dialect", f"{name}-{number}", body.encode()


def sample_seeds():
    sample = sample_app()
    yield "trace", "sample", sample
    yield "trace", "sample-gzip", gzip.compress(sample, mtime=0)
    yield "trace", "sample-zstd", subprocess.check_output(["zstd"], input=sample)
    yield "trace", "sample-packets", field(1, field(50, zlib.compress(sample)))
    for kind in ("--alloc", "--java-heap"):
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run([HEAPSQL, "convert", "profile", kind, "--output-dir", folder], input=sample,
                           check=True, capture_output=True)
            for path in Path(folder).iterdir():
                yield "pprof", path.name, path.read_bytes()


def hprof_seeds():
    for android, id_size in ((False, 8), (False, 4), (True, 4)):
        dump = dumps.sample(android, id_size)
        yield "hprof", f"sample-{android}-{id_size}", bytes(dump)
        reference = dump.add_class("java/lang/ref/Reference", {"referent": dumps.OBJECT})
        weak = dump.add_class("java/lang/ref/WeakReference", superclass=reference)
        values = dump.add_class("Values", {f"f{kind}": kind for kind in dumps.FORMATS},
                                {"weak": (dumps.OBJECT, dump.instance(weak, dump.array(dumps.CHAR, [65])))})
        dump.root(dump.instance(values, *[1] * len(dumps.FORMATS)))
        dump.root(values, tag=dumps.STICKY_CLASS)
        yield "hprof", f"twice-{android}-{id_size}", bytes(dump) + dump.segment(1000)


def rpc_seeds():
    """rpc_fuzzer.c has the numbers of the paths, and protos/rpc.proto those of the rest."""
    def stream(*calls):
        return field(1, b"".join(field(1, field(1, n) + field(2, method) + body)
                                 for n, (method, body) in enumerate(calls)))

    sql = field(1, b"SELECT 1, 0.5, 'a', x'00', NULL; SELECT * FROM heap_graph_object")
    metrics = field(1, b"java_heap_stats") + field(1, b"unsymbolized_frames")
    module = field(1, b"my") + field(2, field(1, b"my.a") + field(2, b"CREATE PERFETTO VIEW v AS SELECT 1"))
    for name, trace in [("dump", heap_dump()), ("profile", heap_profile()),
                        ("archive", zip_of({"trace": heap_dump(), "map": b"app.Crate -> Box:\n"}))]:
        upload = field(2, trace[:9]) + field(2, trace[9:]) + field(3, b"")
        yield "rpc", f"http-{name}", upload + field(4, sql) + field(5, metrics + field(2, 2)) + field(10, b"")
        yield "rpc", f"stream-{name}", stream((1, field(101, trace)), (2, b""), (3, field(103, sql)),
                                              (5, field(105, metrics)), (10, b""), (11, b""))
    yield "rpc", "statements", stream((20, field(115, sql + field(2, 3))),
                                      (20, field(115, sql + field(1002, 1))))
    yield "rpc", "package", stream((13, field(108, module)), (7, b""),
                                   (3, field(103, field(1, b"INCLUDE PERFETTO MODULE my.a")))) + field(6, b"")


def write_seeds(folder):
    shutil.copytree(HERE / "corpus", folder, dirs_exist_ok=True)
    for target, name, data in [*diff_test_seeds(), *sample_seeds(), *hprof_seeds(), *rpc_seeds(),
                               *((target, "sample", data) for target, data in SAMPLES.items()),
                               ("v8_snapshot", "sample", bytes(snapshots.sample())),
                               ("jfr", "sample", bytes(recordings.sample())), ("pprof", "labelled", PPROF)]:
        (folder / target).mkdir(exist_ok=True)
        (folder / target / name).write_bytes(data)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    write_seeds(Path(sys.argv[1]))

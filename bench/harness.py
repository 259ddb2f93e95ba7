"""What the benchmarks share: their inputs, and a way to measure one run."""
import argparse
import os
import resource
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Collection, Sequence

HERE = Path(__file__).resolve().parent
NO_CACHE = "off"
HEAP_GRAPH = "INCLUDE PERFETTO MODULE android.memory.heap_graph."
DOMINATORS = HEAP_GRAPH + """dominator_tree;
  SELECT count(*), max(dominated_size_bytes), sum(depth) FROM heap_graph_dominator_tree"""


@dataclass
class Run:
    seconds: float
    cpu_seconds: float
    peak_mib: float
    exit_code: int
    output: str
    complaint: str


def cpu_seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(command: Sequence[str | Path], cache: Path | str | None = None) -> Run:
    """`cache` is a folder for heapsql's indexes, or NO_CACHE. By default the run gets an empty one."""
    # GNU time gives the peak, because a child of this process would start with Python's.
    with tempfile.NamedTemporaryFile("r") as peak_kib, tempfile.TemporaryDirectory() as empty:
        variables = os.environ | {"HEAPSQL_CACHE": str(cache or empty)}
        start, cpu_start = time.perf_counter(), cpu_seconds_of_children()
        done = subprocess.run(["/usr/bin/time", "-q", "-o", peak_kib.name, "-f", "%M", *command],
                              stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace",
                              env=variables)
        return Run(time.perf_counter() - start, cpu_seconds_of_children() - cpu_start,
                   int(peak_kib.read()) / 1024, done.returncode, done.stdout, done.stderr)


def median_run(runs: Sequence[Run]) -> Run:
    return sorted(runs, key=lambda run: run.seconds)[(len(runs) - 1) // 2]


def make_input(build: Path, name: str) -> Path:
    """`name` is jvm-SESSIONS, or KIND-COUNT for the generator. The file is kept until its source changes."""
    kind, count = name.split("-")
    sources = [HERE / "BigHeap.java"] if kind == "jvm" else list((HERE / "generator").iterdir())
    path = build / "bench/inputs" / name
    if path.exists() and all(source.stat().st_mtime < path.stat().st_mtime for source in sources):
        return path
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        if kind == "jvm":
            made = Path(scratch) / "heap.hprof"
            subprocess.run(["java", "-Xmx4g", *sources, count, made], check=True)
        else:
            made = Path(scratch) / "trace"
            with made.open("wb") as out:
                subprocess.run([build / "bench/generate", kind, count], stdout=out, check=True)
        made.rename(path)
    return path


def is_newer(path: Path, source: Path) -> bool:
    return path.exists() and path.stat().st_mtime > source.stat().st_mtime


def make_server_dumps(build: Path, scale: int) -> list[Path]:
    source, folder = HERE / "ServerHeap.java", build / "bench/inputs"
    dumps = [folder / f"server-{scale}-{letter}.hprof" for letter in "ab"]
    if not all(is_newer(dump, source) for dump in dumps):
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            subprocess.run(["java", f"-Xmx{1024 + 512 * scale}m", source, f"{scratch}/server-{scale}",
                            str(scale)], check=True, stdout=subprocess.DEVNULL)
            for dump in dumps:
                (Path(scratch) / dump.name).rename(dump)
    return dumps


def new_parser(description: str | None, cases: Collection[str]) -> argparse.ArgumentParser:
    """Has the arguments `build`, `only` and `runs`."""
    def build_folder(text: str) -> Path:
        if not all((Path(text) / program).exists() for program in ("heapsql", "bench/generate")):
            raise argparse.ArgumentTypeError(f"run `make bench-programs BUILD={text}` first")
        return Path(text).resolve()

    def case_list(text: str) -> list[str]:
        for name in text.split(","):
            if name not in cases:
                raise argparse.ArgumentTypeError(f"{name!r} is not one of {', '.join(cases)}")
        return text.split(",")

    def count(text: str) -> int:
        if int(text) < 1:
            raise ValueError(text)
        return int(text)

    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("build", type=build_folder, help="the build folder, which also keeps the inputs")
    parser.add_argument("--only", type=case_list, default=list(cases), metavar="NAME,...")
    parser.add_argument("--runs", type=count, default=3, metavar="N", help="of each case; 3 by default")
    return parser


def verdict(missed: list[str]) -> int:
    """Prints the last line, and gives the exit code."""
    print("missed: " + ", ".join(missed) if missed else "all targets met")
    return 1 if missed else 0

"""A small file of each format, and a way to run the programs of test/faults."""
import gzip
import subprocess
from pathlib import Path

from . import HEAPSQL, ShellTest, dumps, field, sample_app

PATIENCE = 900  # Seconds. Only a test that is failing waits this long.
COLLAPSED = b"main;load 15\nmain;load;grow 300\n"
HEAP_TEXT = b"""heap profile: 3: 400 [5: 1000] @ heapprofile
1: 100 [3: 700] @ 0x1011 0x1021
2: 300 [2: 300] @ 0x1031 0x1021

MAPPED_LIBRARIES:
1000-2000 r-xp 0 08:01 77 /bin/app
"""


def labelled_pprof():
    """Has what `convert` does not write: in-use types, labels, inlined calls, a period and a time."""
    def message(number, *values):
        return field(number, b"".join(field(*pair) for pair in enumerate(values, 1)))

    strings = b",inuse_objects,count,inuse_space,bytes,alloc_space,main,grow,app.c,/bin/app,ab01,thread"
    lines = message(4, 2, 7) + message(4, 1, 3)
    return b"".join([
        message(1, 1, 2), message(1, 3, 4), message(1, 5, 4),
        field(2, field(1, b"\1\2") + field(2, b"\1\x10\x20") + message(3, 11, 6) + message(3, 4, 0, 16, 4)),
        message(3, 1, 0x1000, 0x2000, 0, 9, 10),
        field(4, field(1, 1) + field(2, 1) + field(3, 0x1010) + lines), message(4, 2, 1, 0x1020),
        message(5, 1, 6, 6, 8, 1), message(5, 2, 7, 7, 8, 5),
        *(field(6, text) for text in strings.split(b",")),
        field(9, 1000), field(10, 10), message(11, 3, 4), field(12, 512),
    ])


APP = sample_app()
PPROF = labelled_pprof()
JVM_DUMP, ANDROID_DUMP = bytes(dumps.sample()), bytes(dumps.sample(android=True))
COMPRESSORS = {"gzip": gzip.compress, "zstd": lambda data: subprocess.check_output(["zstd"], input=data)}


class FaultTest(ShellTest):
    def drive(self, program, *arguments):
        """Runs a program of test/faults, and returns the numbers that it prints."""
        done = subprocess.run([Path(HEAPSQL).parent / "test/faults" / program, *arguments], cwd=self.folder,
                              capture_output=True, text=True, errors="replace", timeout=PATIENCE)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return [int(word) for word in done.stdout.split()]

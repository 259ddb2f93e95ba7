"""A small file of each format, made by the other suites' builders."""
import gzip
import subprocess
import sys
from pathlib import Path

sys.path += [str(Path(__file__).resolve().parent.parent / suite) for suite in ("fuzz", "hprof", "shell")]
import dumps  # noqa: E402
from seeds import labelled_pprof, trace_part  # noqa: E402
from support import HEAPSQL, ShellTest, counting, heap_dump, sanitizer_runtime  # noqa: E402, F401
from archives import tar_of, zip_of  # noqa: E402, F401

PATIENCE = 900  # Seconds. Only a test that is failing waits this long.
COLLAPSED = b"main;load 15\nmain;load;grow 300\n"
HEAP_TEXT = b"""heap profile: 3: 400 [5: 1000] @ heapprofile
1: 100 [3: 700] @ 0x1011 0x1021
2: 300 [2: 300] @ 0x1031 0x1021

MAPPED_LIBRARIES:
1000-2000 r-xp 0 08:01 77 /bin/app
"""
APP = trace_part("trace gallery_app.textproto", "")
PPROF = labelled_pprof()
JVM_DUMP, ANDROID_DUMP = bytes(dumps.sample()), bytes(dumps.sample(android=True))
COMPRESSORS = {"gzip": gzip.compress, "zstd": lambda data: subprocess.check_output(["zstd"], input=data)}


class FaultTest(ShellTest):
    def drive(self, program, *arguments):
        """Runs one of this folder's programs, and returns the numbers that it prints."""
        done = subprocess.run([Path(HEAPSQL).parent / "test/faults" / program, *arguments], cwd=self.folder,
                              capture_output=True, text=True, errors="replace", timeout=PATIENCE)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return [int(word) for word in done.stdout.split()]

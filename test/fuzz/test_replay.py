"""Runs each fuzz target, built with the ordinary compiler, on its seeds and its past findings."""
import subprocess
import tempfile
import unittest
from pathlib import Path

from seeds import HERE, write_seeds
from support import HEAPSQL

PATIENCE = 600  # Seconds. Only a test that is failing waits this long.


class Replay(unittest.TestCase):
    def test_every_target_survives_its_corpus(self):
        with tempfile.TemporaryDirectory() as folder:
            write_seeds(Path(folder))
            for source in sorted(HERE.glob("*_fuzzer.c")):
                target = source.stem.removesuffix("_fuzzer")
                with self.subTest(target):
                    inputs = sorted((Path(folder) / target).iterdir())
                    done = subprocess.run([Path(HEAPSQL).parent / "test/fuzz" / source.stem, *inputs],
                                          capture_output=True, text=True, errors="replace", timeout=PATIENCE)
                    self.assertEqual(done.returncode, 0, done.stderr[-4000:])
                    self.assertIn(str(inputs[-1]), done.stderr)

"""Finds the package that `make python` has built beside the program."""
import importlib
import os
import sys
from pathlib import Path

from . import HEAPSQL

# The variable is for the processes that the tests start.
os.environ["PYTHONPATH"] = str(Path(HEAPSQL).parent / "python")
sys.path.insert(0, os.environ["PYTHONPATH"])
heapsql = importlib.import_module("heapsql")

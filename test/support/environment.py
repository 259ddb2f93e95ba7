"""Where the project and the program under test are."""
import os
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
HEAPSQL = os.path.abspath(os.environ.get("HEAPSQL", PROJECT / "build/heapsql"))
PATIENCE = 120  # Seconds. Only a test that is failing waits this long.

"""What the server's tests share with the shell's."""
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent / "shell"))
from support import HEAPSQL, HOSTILE, PATIENCE, ShellTest, counting, cut_trace, heap_dump, literal  # noqa

"""What the suites share. Each has a link to this folder, so that it runs by itself with no search path.

The names that most suites need are here. The other modules serve one subject each, such as HPROF dumps.
"""
from .environment import HEAPSQL, PATIENCE, PROJECT
from .program import ScratchTest, ShellTest, ndjson_rows, sanitizer_runtime, scratch_folder
from .terminal import CONTINUATION, PROMPT, Terminal, hear_ctrl_c
from .traces import (HOSTILE, HOSTILE_SHOWN, clocks, counting, cut_trace, data_text, encode_trace, field,
                     heap_dump, heap_profile, literal, packet, protoc, sample_app, varint)

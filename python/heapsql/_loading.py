"""From a path, bytes or a file object to a sealed handle."""
import io
import os
from contextlib import ExitStack
from typing import IO, TypeAlias

from ._errors import Error
from ._native import Handle

Path: TypeAlias = str | os.PathLike[str]
Source: TypeAlias = Path | bytes | bytearray | memoryview | IO[bytes]

BLOCK_SIZE = 1 << 20


def _feed(handle: Handle, file: IO[bytes]) -> None:
    handle.feed(b"")  # With no call at all, an empty file would pass for a trace with empty tables.
    while block := file.read(BLOCK_SIZE):
        if isinstance(block, str):
            raise TypeError("a trace must be opened in binary mode")
        handle.feed(block)


def _fill(handle: Handle, source: Source) -> None:
    if isinstance(source, (str, os.PathLike)):
        with open(source, "rb", buffering=0) as opened:
            try:
                handle.load_fd(opened.fileno())
                handle.finish()
            except Error as error:
                raise type(error)(f"{os.fspath(source)}: {error}") from None
        return
    file = io.BytesIO(source) if isinstance(source, (bytes, bytearray, memoryview)) else source
    if not hasattr(file, "read"):
        raise TypeError(f"a trace is a path, bytes or a binary file, not {type(source).__name__}")
    _feed(handle, file)
    handle.finish()


def load_source(handle: Handle, source: Source) -> Handle:
    """Seals the new handle, or closes it."""
    with ExitStack() as on_failure:
        on_failure.callback(handle.close)
        _fill(handle, source)
        on_failure.pop_all()
    return handle

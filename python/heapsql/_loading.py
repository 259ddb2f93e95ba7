"""From a path, bytes or a file object to a sealed handle."""
import io
import os
from collections.abc import Callable
from contextlib import ExitStack
from typing import IO, TypeAlias

from ._errors import ArchiveError, Error, FormatError
from ._native import Handle

Path: TypeAlias = str | os.PathLike[str]
Source: TypeAlias = Path | bytes | bytearray | memoryview | IO[bytes]

BLOCK_SIZE = 1 << 20


def feed(handle: Handle, file: IO[bytes]) -> None:
    handle.feed(b"")  # With no call at all, an empty file would pass for a trace with empty tables.
    while block := file.read(BLOCK_SIZE):
        if isinstance(block, str):
            raise TypeError("a trace must be opened in binary mode")
        handle.feed(block)


def _sealed(new_handle: Callable[[], Handle], fill: Callable[[Handle], None]) -> Handle:
    handle = new_handle()
    with ExitStack() as on_failure:
        on_failure.callback(handle.close)
        fill(handle)
        handle.finish()
        on_failure.pop_all()
    return handle


def _load_file(new_handle: Callable[[], Handle], file: IO[bytes], fill: Callable[[Handle], None]) -> Handle:
    start = file.tell() if hasattr(file, "seekable") and file.seekable() else None
    try:
        return _sealed(new_handle, fill)
    except ArchiveError:
        if start is None:
            raise FormatError("an archive cannot be read from a pipe; save it to a file") from None
    from ._archives import feed_members  # Its imports take longer than loading a small trace.
    file.seek(start)
    return _sealed(new_handle, lambda handle: feed_members(handle, file))


def load_source(new_handle: Callable[[], Handle], source: Source) -> Handle:
    if isinstance(source, (str, os.PathLike)):
        with open(source, "rb", buffering=0) as opened:
            try:
                return _load_file(new_handle, opened, lambda handle: handle.load_fd(opened.fileno()))
            except Error as error:
                raise type(error)(f"{os.fspath(source)}: {error}") from None
    file = io.BytesIO(source) if isinstance(source, (bytes, bytearray, memoryview)) else source
    if not hasattr(file, "read"):
        raise TypeError(f"a trace is a path, bytes or a binary file, not {type(source).__name__}")
    return _load_file(new_handle, file, lambda handle: feed(handle, file))

"""From paths, bytes or a file object to a sealed handle."""
import io
import os
from collections.abc import Iterable
from typing import IO, TypeAlias, cast

from ._errors import naming
from ._native import Handle

Path: TypeAlias = str | os.PathLike[str]
Paths: TypeAlias = Path | Iterable[Path] | None
Source: TypeAlias = Path | bytes | bytearray | memoryview | IO[bytes] | Iterable[Path]

BLOCK_SIZE = 1 << 20


def list_paths(paths: Paths) -> list[str]:
    if isinstance(paths, (str, bytes, os.PathLike)):
        paths = [paths]
    return [os.fsdecode(path) for path in paths or ()]


def _feed(handle: Handle, file: IO[bytes]) -> None:
    handle.feed(b"")  # With no call at all, an empty file would pass for a trace with empty tables.
    while block := file.read(BLOCK_SIZE):
        if isinstance(block, str):
            raise TypeError("a trace must be opened in binary mode")
        handle.feed(block)


def _load_paths(handle: Handle, paths: Iterable[Path]) -> None:
    handle.load_paths(*map(os.fsencode, paths))
    handle.finish()


def load_source(handle: Handle, source: Source) -> None:
    if isinstance(source, (str, os.PathLike)) and os.path.isdir(source):
        with naming(os.fspath(source)):
            _load_paths(handle, [source])
        return
    if isinstance(source, (str, os.PathLike)):
        with open(source, "rb", buffering=0) as opened, naming(os.fspath(source)):
            handle.load_fd(opened.fileno())
            handle.finish()
        return
    file = io.BytesIO(source) if isinstance(source, (bytes, bytearray, memoryview)) else source
    if hasattr(file, "read"):
        _feed(handle, cast(IO[bytes], file))
        handle.finish()
    elif isinstance(file, Iterable):
        _load_paths(handle, cast(Iterable[Path], file))
    else:
        raise TypeError(f"a trace is one or more paths, bytes or a binary file, not {type(source).__name__}")

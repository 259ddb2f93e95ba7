"""Streams the members of a zip or tar archive into a handle."""
import lzma
import os
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO

from ._errors import Error, FormatError
from ._loading import BLOCK_SIZE, feed
from ._native import Handle

# zipfile raises RuntimeError for an encrypted member and ValueError for a wrong offset. gzip and bz2 raise
# OSError for damage.
UNPACKING_ERRORS = (tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError,
                    RuntimeError, ValueError)

# A zip file's last record has the number of its entries, and a comment of up to 64 KiB may follow.
ZIP_TAIL_SIZE = 22 + 0xffff
ZIP64_COUNT = 0xffff


class _CheckedHeader(tarfile.TarInfo):
    """tarfile takes a header that is damaged, cut or missing for the end of the archive."""

    @classmethod
    def fromtarfile(cls, tar: tarfile.TarFile) -> "_CheckedHeader":
        try:
            return super().fromtarfile(tar)
        except tarfile.HeaderError as error:
            if type(error).__name__ == "EOFHeaderError":  # The end marker, whose class is not public.
                raise
            raise tarfile.ReadError(error) from None


def _check_end(tar: tarfile.TarFile) -> None:
    """The checksum of compressed data comes after the last member, and is checked when it is read."""
    while tar.fileobj and (block := tar.fileobj.read(BLOCK_SIZE)):
        if block.strip(b"\0"):
            raise tarfile.ReadError("data follows its end marker")


def _check_count(file: IO[bytes], found: int) -> None:
    """zipfile does not see that a damaged entry in its list has swallowed those after it."""
    file.seek(max(0, file.seek(0, os.SEEK_END) - ZIP_TAIL_SIZE))
    record = file.read().rpartition(b"PK\5\6")[2]
    if found < int.from_bytes(record[6:8], "little") < ZIP64_COUNT:
        raise zipfile.BadZipFile("it lists members that are not found")


def _members(file: IO[bytes]) -> Iterator[tuple[str, int, IO[bytes]]]:
    start = file.tell()
    is_zip = file.read(2) == b"PK"
    file.seek(start)
    if is_zip:
        with zipfile.ZipFile(file) as zipped:
            _check_count(file, len(zipped.infolist()))
            for entry in zipped.infolist():
                if not entry.is_dir():
                    yield entry.filename, entry.file_size, zipped.open(entry)
    else:
        with tarfile.open(fileobj=file, tarinfo=_CheckedHeader) as tar:
            for member in tar:
                if member.isfile() and (content := tar.extractfile(member)):
                    yield member.name, member.size, content
            _check_end(tar)


def _is_hidden(name: str) -> bool:
    return any(part.startswith(".") and part not in (".", "..") for part in name.split("/"))


def feed_members(handle: Handle, file: IO[bytes]) -> None:
    has_member = False
    try:
        for name, size, content in _members(file):
            with content:
                if _is_hidden(name):
                    handle.skip_file(os.fsencode(name), content.read(BLOCK_SIZE))
                else:
                    handle.begin_file(os.fsencode(name), size)
                    feed(handle, content)
                    has_member = True
    except Error:
        raise
    except UNPACKING_ERRORS as error:
        raise FormatError(f"cannot be unpacked as a zip or tar archive: {error}") from None
    if not has_member:
        raise FormatError("the archive holds no file")

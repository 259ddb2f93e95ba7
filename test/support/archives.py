"""Archives for the program and for Python: sound ones, and ones damaged in each way that they can show."""
import bz2
import gzip
import io
import lzma
import random
import subprocess
import tarfile
import zipfile

from . import field, heap_dump, packet

STACKS = b"main;grow 1111111\n"


def filler(size):
    """A packet that means nothing and does not compress."""
    return packet(field(900, random.Random(size).randbytes(size)))


def tar_of(members, compression="", **options):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode=f"w:{compression}", **options) as archive:
        for name, data in members.items():
            info = tarfile.TarInfo(name)
            if isinstance(data, tuple):
                info.type, info.linkname = data
                archive.addfile(info)
            else:
                info.size = len(data)
                archive.addfile(info, io.BytesIO(data))
    return out.getvalue()


class Unseekable(io.BytesIO):
    """Makes zipfile put each member's size after its data."""

    def seek(self, *_):
        raise OSError


def zip_of(members, method=zipfile.ZIP_DEFLATED, stream=io.BytesIO):
    out = stream()
    with zipfile.ZipFile(out, "w", method) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return out.getvalue()


MEMBERS = {"trace": heap_dump() + filler(300000), "stacks": STACKS}


def flipped(data, at):
    changed = bytearray(data)
    changed[at] ^= 0x10
    return bytes(changed)


def packed(tool, data):
    return subprocess.run([tool, "-c"], input=data, stdout=subprocess.PIPE, check=True).stdout


def wrong_checksums():
    """A tar file may end in any number of zeros, which put the checksum far behind its last member."""
    tar = tar_of(MEMBERS) + bytes(1 << 20)
    half = len(tar) // 2
    return {
        "gzip": gzip.compress(tar, 0).replace(b"1111111", b"9111111"),
        "first gzip member": flipped(gzip.compress(tar[:half]), -8) + gzip.compress(tar[half:]),
        "bzip2": flipped(bz2.compress(tar), -3),
        "xz": flipped(lzma.compress(tar), -30),
        "zip": zip_of(MEMBERS, zipfile.ZIP_STORED).replace(b"1111111", b"9111111"),
    }


def broken_structures():
    tar, zipped = tar_of(MEMBERS), zip_of(MEMBERS)
    second = tar.index(b"stacks")
    return {
        "tar cut between members": tar[:second],
        "tar cut in a header": tar[:second + 100],
        "damaged tar header": flipped(tar, second),
        "zeroed tar header": tar[:second] + bytes(512) + tar[second + 512:],
        "two tars": tar + tar,
        "gzip without its checksum": gzip.compress(tar)[:-8],
        "damaged zip header": flipped(zipped, zipped.rindex(b"PK\3\4")),
        "zip without its end": zipped[:-30],
    }


def unread_members():
    return {name: tar_of({**MEMBERS, name: data}) for name, data in {
        ".cache/trace": heap_dump(), "inner": zip_of(MEMBERS), "packed": b"7z\xbc\xaf\x27\x1c",
        "flight": b"FLR\0\0\2", "wrong start": flipped(heap_dump(), 0) + bytes(9), "empty.hprof": b"",
    }.items()}

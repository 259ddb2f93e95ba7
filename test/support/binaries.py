"""A small C++ program with inlined calls, and profiles of it that have no names."""
import subprocess

from . import PROJECT, clocks, field, packet

SOURCE = PROJECT / "test/data/inlined.cc"
BUILD_ID = "ab01cd23ef456789"
DEVICE_PATH = "/data/app/lib/app"


def profile(addresses, build_id=BUILD_ID, path=DEVICE_PATH, load_bias=0):
    """4096 bytes in one stack of nameless frames, innermost first."""
    texts = [b"", bytes.fromhex(build_id), path.lstrip("/").encode()]
    parts = [field(1, field(1, n) + field(2, text)) for n, text in enumerate(texts, 1)]
    parts.append(field(4, field(1, 1) + field(2, 2) + field(5, 1 << 30) + field(6, load_bias) + field(7, 3)))
    parts += [field(2, field(1, n) + field(2, 1) + field(3, 1) + field(4, address))
              for n, address in enumerate(addresses, 1)]
    parts.append(field(3, field(1, 1) + b"".join(field(2, n) for n in range(len(addresses), 0, -1))))
    sample = field(2, field(1, 1) + field(2, 4096) + field(5, 1))
    parts.append(field(5, field(1, 7) + sample + field(9, 100) + field(11, b"libc.malloc")))
    return clocks() + packet(field(37, b"".join(parts)))


def compile_program(path, *flags, build_id=BUILD_ID):
    """Returns the addresses of its two calls."""
    path.parent.mkdir(parents=True, exist_ok=True)
    link = f"-Wl,--build-id={'0x' + build_id if build_id else 'none'}"
    subprocess.run(["g++", "-O2", link, *flags, SOURCE, "-o", path], check=True, cwd=path.parent)
    return [int(word) for word in subprocess.check_output([path]).split()]

"""Turns the keywords of a report into the options of a request. The library judges their values."""
import numbers
import os
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Literal, TypeAlias

from ._errors import naming
from ._loading import Paths, list_paths
from ._native import decode_file, is_binary

if TYPE_CHECKING:
    from ._native import Option

Dump: TypeAlias = int | Literal["peak"] | None
Limit: TypeAlias = int | Literal["all"] | None
Grouping: TypeAlias = Literal["function", "line", "library", "class", "package", "stack", "tag",
                              "classloader", "object"] | None
Order: TypeAlias = Literal["size", "count", "cumulative"] | None
Patterns: TypeAlias = str | Iterable[str]
Texts: TypeAlias = Paths | Mapping[str, str]

BYTES_JUDGED = 4096


def encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _text_of(keyword: str, value: object) -> bytes:
    """Also takes NumPy's integers, which is what a frame gives."""
    if isinstance(value, numbers.Integral):
        return b"%d" % int(value)
    if isinstance(value, str):
        return encode(value)
    raise TypeError(f"{keyword} is an int or a str, not {type(value).__name__}")


def options_of(skip: Patterns, without: Patterns = (), **keywords: object) -> list["Option"]:
    """None and False leave an option at its default."""
    patterns = [(keyword, pattern) for keyword, given in [("skip", skip), ("without", without)]
                for pattern in ([given] if isinstance(given, str) else given)]
    return [(keyword.replace("_", "-"), _text_of(keyword, value))
            for keyword, value in [*keywords.items(), *patterns] if value is not None and value is not False]


def _read(path: str) -> bytes:
    """Stops early at what is not text, so that a huge trace in its place is refused at once."""
    with open(path, "rb") as file, naming(path):
        start = file.read(BYTES_JUDGED)
        return decode_file(start if is_binary(start) else start + file.read())


def file_options(option: str, texts: Texts) -> Iterator["Option"]:
    if isinstance(texts, Mapping):
        files = [(encode(name), encode(text)) for name, text in texts.items()]
    else:
        files = [(os.fsencode(path), _read(path)) for path in list_paths(texts)]
    for name, text in files:
        yield option, b"\n".join(text.splitlines()), name  # Only \n ends a comment in SQL.

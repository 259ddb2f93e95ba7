"""Symbols and mappings for a trace that is being loaded."""
import os
from collections.abc import Iterable, Mapping
from typing import TypeAlias

from . import _native
from ._errors import naming
from ._loading import Paths, list_paths

Mappings: TypeAlias = Paths | Mapping[str, Paths]


class NameSources:
    """Only paths, so that it can go to a worker, which opens them."""

    def __init__(self, symbols: Paths, mappings: Mappings) -> None:
        packages: Iterable[tuple[str, Paths]] = (
            mappings.items() if isinstance(mappings, Mapping) else [("", mappings)])
        self._places = list_paths(symbols)
        self._mappings = [(package, path) for package, paths in packages for path in list_paths(paths)]

    def open(self) -> _native.Names | None:
        if not self._places and not self._mappings:
            return None
        names = _native.Names()
        for path in self._places:
            os.stat(path)  # For the exception that `open` would raise.
            with naming(path):
                names.add_place(os.fsencode(path))
        for package, path in self._mappings:
            with open(path, "rb", buffering=0) as file, naming(path):
                names.add_mapping(package, file.fileno())
        return names

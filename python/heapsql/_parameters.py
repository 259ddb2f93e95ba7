"""Hands the caller's values to the statements of a script."""
import numbers
from collections.abc import Mapping, Sequence
from typing import SupportsFloat, TypeAlias

from ._errors import MisuseError
from ._native import Cursor

Parameter: TypeAlias = int | SupportsFloat | str | bytes | bytearray | memoryview | None
Parameters: TypeAlias = Sequence[Parameter] | Mapping[str, Parameter]


def _plain(value: object, label: str) -> int | float | str | bytes:
    """Also takes NumPy's numbers, which is what a frame gives."""
    if isinstance(value, (str, bytes)):
        return value
    if isinstance(value, (bytearray, memoryview)):
        return bytes(value)
    if isinstance(value, numbers.Integral):
        if not -2**63 <= int(value) < 2**63:
            raise OverflowError(f"parameter {label} does not fit in a signed 64-bit integer")
        return int(value)
    if isinstance(value, numbers.Real):
        return float(value)
    raise TypeError(f"parameter {label} is {type(value).__name__}, not a number, str, bytes or None")


class Binder:
    """A mapping serves every statement by name. A sequence is used up from one statement to the next."""

    def __init__(self, parameters: Parameters) -> None:
        if isinstance(parameters, (str, bytes)) or not isinstance(parameters, (Sequence, Mapping)):
            raise TypeError(f"parameters are a list, tuple or mapping, not {type(parameters).__name__}")
        self._parameters = parameters
        self._used = 0

    def _values(self, names: list[str | None], is_last: bool) -> Sequence[Parameter]:
        given = self._parameters
        if isinstance(given, Mapping):
            for name in names:
                if not name or name[1:] not in given:
                    raise MisuseError(f"no value is given for parameter {name or '?'}")
            return [given[name[1:]] for name in names if name]
        first, self._used = self._used, self._used + len(names)
        if self._used > len(given) or (is_last and self._used < len(given)):
            raise MisuseError(f"the SQL has {'' if is_last else 'at least '}{self._used} parameter(s), "
                              f"but {len(given)} are given")
        return given[first:self._used]

    def bind(self, cursor: Cursor) -> None:
        names = cursor.parameters()
        for number, (name, value) in enumerate(zip(names, self._values(names, cursor.is_last())), 1):
            if value is not None:
                cursor.bind(number, _plain(value, name or str(number)))

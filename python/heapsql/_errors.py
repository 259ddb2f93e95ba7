"""An exception for each heapsql_status. Its text is the library's message."""
from collections.abc import Iterator
from contextlib import contextmanager


class Error(Exception):
    """The base of heapsql's exceptions."""


class OutOfMemoryError(Error, MemoryError):
    """Memory ran out, or the trace needs more than its `memory_limit`."""


class InputError(Error, OSError):
    """The input or a temporary file could not be read or written."""


class FormatError(Error):
    """The input is empty or in no format that heapsql reads."""


class SQLError(Error):
    """A statement is wrong, or failed while it ran."""


class MisuseError(Error):
    """The trace or result is closed, the parameters do not fit the SQL, or a report's options are wrong."""


class CancelledError(Error):
    """`Trace.cancel` or Ctrl-C stopped the query or report."""


class LimitError(Error):
    """The input is past one of heapsql's limits."""


class NotFoundError(Error, LookupError):
    """The trace has no such process, heap, dump or class as a report asks about."""


class SymbolWarning(UserWarning):
    """A trace was loaded, but its symbols are missing or doubtful, or a mapping matches nothing."""


class DamageWarning(UserWarning):
    """A trace was loaded, but has errors or lost data."""


def class_of_status(status: int) -> type[Error]:
    classes = [OutOfMemoryError, InputError, FormatError, SQLError, MisuseError, CancelledError, LimitError,
               FormatError, NotFoundError]
    return dict(enumerate(classes, 1)).get(status, Error)


@contextmanager
def naming(path: str) -> Iterator[None]:
    """The library's messages about a file leave out its path."""
    try:
        yield
    except Error as error:
        raise type(error)(f"{path}: {error}") from None

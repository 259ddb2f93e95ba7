"""An exception for each heapsql_status. Its text is the library's message."""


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
    """The trace or result is closed, or the parameters do not fit the SQL."""


class CancelledError(Error):
    """`Trace.cancel` or Ctrl-C stopped the query."""


class LimitError(Error):
    """The input is past one of heapsql's limits."""


class DamageWarning(UserWarning):
    """A trace was loaded, but has errors or lost data."""


def class_of_status(status: int) -> type[Error]:
    classes = [OutOfMemoryError, InputError, FormatError, SQLError, MisuseError, CancelledError, LimitError,
               FormatError]
    return dict(enumerate(classes, 1)).get(status, Error)

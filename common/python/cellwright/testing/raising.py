"""Expecting an exception."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def raises(
    kind: type[BaseException] | tuple[type[BaseException], ...], text: str = ""
) -> Iterator[None]:
    """Fails unless the block raises that kind of exception, with `text` in its message."""
    try:
        yield
    except kind as error:
        if text not in str(error):
            raise AssertionError(f"{text!r} is not in {str(error)!r}") from error
    else:
        raise AssertionError(f"{getattr(kind, '__name__', kind)} was not raised")

"""What `async def` script methods wait for. See docs/async.md."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Generator
    from typing import Any


class Future:
    """An answer that comes later. Await it in an `async def` method, or add a callback."""

    __slots__ = ("_is_done", "_result", "_exception", "_callbacks", "__weakref__")

    def __init__(self) -> None:
        self._is_done = False
        self._result: Any = None
        self._exception: BaseException | None = None
        self._callbacks: list[Callable[[Future], object]] = []

    def __repr__(self) -> str:
        state = "pending" if not self._is_done else "failed" if self._exception else "done"
        return f"<{type(self).__name__} {state}>"

    def __await__(self) -> Generator[Future, None, Any]:
        if not self._is_done:
            yield self
        return self.result()

    def done(self) -> bool:
        return self._is_done

    def exception(self) -> BaseException | None:
        if not self._is_done:
            raise RuntimeError("the answer has not come yet: await it in an `async def` method")
        return self._exception

    def result(self) -> Any:
        """The answer. Raises the exception instead, if it failed."""
        exception = self.exception()
        if exception is not None:
            raise exception
        return self._result

    def add_done_callback(self, callback: Callable[[Future], object]) -> None:
        """Calls `callback(future)` when it is done, which may be now."""
        if self._is_done:
            callback(self)
        else:
            self._callbacks.append(callback)

    def set_result(self, result: Any = None) -> None:
        self._finish(result, None)

    def set_exception(self, exception: BaseException) -> None:
        self._finish(None, exception)

    def _finish(self, result: Any, exception: BaseException | None) -> None:
        if self._is_done:
            raise RuntimeError("this future is done already")
        self._is_done, self._result, self._exception = True, result, exception
        callbacks, self._callbacks = self._callbacks, []
        for callback in callbacks:
            callback(self)

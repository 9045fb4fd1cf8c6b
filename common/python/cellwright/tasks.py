"""`async def` script methods, and what they wait for. See docs/async.md."""

from __future__ import annotations

import sys

from _cellwright_core import DestroyedError, RangeError, ScriptTimeout
from _cellwright_core import _guarded, _report, _tasksByOwner
from _cellwright_host import per_cell, role, scheduler
from _cellwright_host.signatures import most_arguments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Coroutine, Generator
    from typing import Any

MAX_TASKS = 1_000_000
MAX_TASKS_PER_ENTITY = 1000
MAX_SECONDS = 1e9


class CancelledError(RuntimeError):
    """What awaiting a cancelled task raises."""


class RemoteError(RuntimeError):
    """An awaited remote method raised an exception, which the message names."""


class Future:
    """An answer that comes later. Await it in an `async def` method, or add a callback."""

    __slots__ = ("_is_done", "_result", "_exception", "_callbacks", "__weakref__")

    def __init__(self) -> None:
        self._is_done = False
        self._result: Any = None
        self._exception: BaseException | None = None
        self._callbacks: dict[object, Callable[[Future], object]] = {}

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
        self._listen(object(), callback)

    def _listen(self, key: object, callback: Callable[[Future], object]) -> None:
        """By its key, one of very many callbacks can be forgotten without a search."""
        if self._is_done:
            callback(self)
        else:
            self._callbacks[key] = callback

    def set_result(self, result: Any = None) -> None:
        self._finish(result, None)

    def set_exception(self, exception: BaseException) -> None:
        self._finish(None, exception)

    def _finish(self, result: Any, exception: BaseException | None) -> None:
        if self._is_done:
            raise RuntimeError("this future is done already")
        self._is_done, self._result, self._exception = True, result, exception
        callbacks, self._callbacks = self._callbacks, {}
        for callback in callbacks.values():
            try:
                _guarded(callback, self)
            except BaseException as error:
                _report(error, "a future's callback")

    def _forget(self, key: object) -> None:
        self._callbacks.pop(key, None)


_waiting: dict[Task, None] = {}  # on a server, in order
per_cell.keep(sys.modules[__name__], _waiting=dict)
# The blocks that are open, and within which no task may wait.
indivisible: list[str] = []


class Task(Future):
    """A running `async def` call. It ends early if its owner, an entity, is destroyed."""

    __slots__ = (
        "_coroutine", "_owner", "_awaited", "_is_running", "_ending", "_is_handler", "_cell"
    )

    def __init__(self, coroutine: Coroutine[Any, Any, Any], owner: Any, is_handler: bool) -> None:
        super().__init__()
        self._coroutine, self._is_handler = coroutine, is_handler
        self._owner = getattr(owner, "_task_owner", owner)
        self._awaited: Future | None = None
        self._is_running = False
        self._ending: BaseException | None = None
        self._cell = 0  # in a cluster, where it runs

    def __bool__(self) -> bool:
        # Or an `async def onLogin` would let everyone in.
        raise TypeError("a task is neither true nor false: await it for its result")

    def cancel(self) -> None:
        """Ends it at the `await` where it is, or at its next. Its `finally` blocks run."""
        self._end(CancelledError(f"{self._describe()} was cancelled"))

    def _describe(self) -> str:
        name, owner = self._coroutine.__name__, self._owner
        return name if owner is None else f"{_describe(owner)}: {name}"

    def _wake(self, future: Future) -> None:
        if self._cell:
            per_cell.visit(self._cell, scheduler.soon, self._resume)
        else:
            scheduler.soon(self._resume)

    def _resume(self) -> None:
        self._awaited = None
        if not self._is_done and not self._ends_with_owner():
            self._step()

    def _step(self) -> None:
        if per_cell.visit:
            per_cell.visit(self._owner, self._advance)
        else:
            self._advance()

    def _advance(self) -> None:
        self._cell = per_cell.cell
        self._is_running = True
        open_blocks = len(indivisible)
        try:
            awaited = _guarded(self._coroutine.send, None)
            while mistake := _mistake_in_awaiting(awaited, open_blocks):
                awaited = _guarded(self._coroutine.throw, mistake)
        except StopIteration as end:
            self._conclude(end.value, None)
        except BaseException as error:
            if self._is_handler or not self._callbacks or isinstance(error, ScriptTimeout):
                _report(error, self._describe())
            self._conclude(None, error)
        else:
            self._is_running = False
            self._suspend(awaited)

    def _ends_with_owner(self) -> bool:
        if self._owner is not None and self._owner.isDestroyed:
            self._end(DestroyedError(f"{_describe(self._owner)} was destroyed"))
        return self._is_done

    def _suspend(self, awaited: Future) -> None:
        if self._ending is not None:
            self._end(self._ending)
        elif not self._ends_with_owner() and self._enlist():
            self._awaited = awaited
            awaited._listen(self, self._wake)

    def _enlist(self) -> bool:
        """A client's tasks are held, and limited, by its callbacks."""
        if self in _waiting or role.name == "client":
            return True
        siblings = _tasksByOwner.get(id(self._owner), {})
        if len(_waiting) >= MAX_TASKS or len(siblings) >= MAX_TASKS_PER_ENTITY:
            limits = f"{MAX_TASKS_PER_ENTITY} for an entity, and {MAX_TASKS} in all"
            error = RuntimeError(f"too many tasks are waiting: the limits are {limits}")
            _report(error, self._describe())
            self._end(error)
            return False
        _waiting[self] = None
        if self._owner is not None:
            _tasksByOwner.setdefault(id(self._owner), siblings)[self] = None
        return True

    def _end(self, reason: BaseException) -> None:
        if self._is_running:
            self._ending = reason
        elif self._cell != per_cell.cell and not self._is_done:
            per_cell.visit(self._cell, self._end_here, reason)
        else:
            self._end_here(reason)

    def _end_here(self, reason: BaseException) -> None:
        if not self._is_done:
            self._close()
            self._conclude(None, reason)

    def _close(self) -> None:
        if self._awaited is not None:
            self._awaited._forget(self)
        self._is_running = True
        try:
            _guarded(self._coroutine.close)
        except DestroyedError:
            pass  # a `finally` block had nothing left to tidy
        except BaseException as error:
            _report(error, self._describe())

    def _conclude(self, result: Any, exception: BaseException | None) -> None:
        _waiting.pop(self, None)
        siblings = _tasksByOwner.get(id(self._owner))
        if siblings is not None:
            siblings.pop(self, None)
            if not siblings:
                del _tasksByOwner[id(self._owner)]
        self._owner = self._awaited = None
        self._is_running = False
        if not self._is_done:
            self._finish(result, exception)


def _mistake_in_awaiting(awaited: object, open_blocks: int) -> Exception | None:
    if not isinstance(awaited, Future):
        return TypeError("a script can await only cellwright's futures, not asyncio's")
    if len(indivisible) > open_blocks:
        return RuntimeError(f"a script cannot await inside {indivisible[-1]}")
    return None


def _describe(entity: Any) -> str:
    return f"{getattr(entity, 'className', type(entity).__name__)} {entity.id}"


def _is_coroutine(value: object) -> bool:
    return type(value).__name__ == "coroutine"


def startTask(coroutine: Coroutine[Any, Any, Any], owner: Any = None) -> Task:
    """Runs it now, up to its first wait. Its exception is reported unless something awaits it."""
    if not _is_coroutine(coroutine):
        raise TypeError("startTask takes what calling an `async def` function gives")
    if owner is not None and not hasattr(owner, "isDestroyed"):
        coroutine.close()
        raise TypeError(f"a task's owner must be an entity, not {type(owner).__name__}")
    task = Task(coroutine, owner, False)
    task._step()
    return task


def adopt(result: Any, owner: Any = None) -> Any:
    """For whatever calls a script's handler: if that was `async def`, this runs it as a task."""
    if not _is_coroutine(result):
        return result
    if owner is None and result.cr_frame is not None:
        owner = result.cr_frame.f_locals.get("self")  # it was given as a bound method
    task = Task(result, owner if hasattr(owner, "isDestroyed") else None, True)
    task._step()
    return task


def run_callback(callback: Any, where: str, *arguments: object) -> None:
    """Gives it as many arguments as it declares, and reports its exception."""
    try:
        adopt(callback(*arguments[: most_arguments(callback, False)]))
    except BaseException as error:
        _report(error, f"the callback of {where}")


def check_seconds(what: str, seconds: float) -> None:
    if not 0 <= seconds <= MAX_SECONDS:
        raise RangeError(f"{what} must be from 0 to {MAX_SECONDS:g} seconds, not {seconds}")


async def sleep(seconds: float = 0) -> None:
    """Goes on at the first later tick that is at least this far off, on the world's clock."""
    check_seconds("a sleep", seconds)
    alarm = Future()
    timer = scheduler.after(seconds, alarm.set_result)
    try:
        await alarm
    finally:
        scheduler.cancel(timer)


async def waitFor(future: Future, timeout: float) -> Any:
    """Its result, or else TimeoutError. Whatever it stands for goes on regardless."""
    check_seconds("a time-out", timeout)
    if not isinstance(future, Future):
        raise TypeError("waitFor takes a Future; startTask makes one of an `async def` call")
    either = Future()

    def wake(_: object = None) -> None:
        if not either.done():
            either.set_result()

    timer = scheduler.after(timeout, wake)
    future._listen(either, wake)
    try:
        await either
    finally:
        scheduler.cancel(timer)
        future._forget(either)
    if not future.done():
        raise TimeoutError(f"there was no answer within {timeout:g} s")
    return future.result()


def _end_tasks_of(owner: Any) -> None:
    for task in list(_tasksByOwner.get(id(owner), ())):
        task._end(DestroyedError(f"{_describe(owner)} was destroyed"))


def _end_all() -> None:
    """The world has stopped. Nobody is told, so that nothing more starts."""
    for task in list(_waiting):
        task._callbacks.clear()
        task.cancel()
    for task in _waiting:
        _tasksByOwner.pop(id(task._owner), None)
    _waiting.clear()
    scheduler.reset()

"""Calls that reach an entity wherever it is real. See docs/cluster-scripts.md."""

from __future__ import annotations

from _cellwright_host import replies
from _cellwright_host.signatures import is_async

from ..components import EntityComponent
from ..gameplay.state import engine, state
from ..tasks import Future, adopt

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeAlias, TypeVar

    from ..gameplay.state import Entity

    Function = TypeVar("Function", bound=Callable[..., Any])
    # One of the three kinds below, and what finds such a callable from the entity.
    Address: TypeAlias = tuple[Any, ...]

ACTION, METHOD, FUNCTION = range(3)
IS_MARKED = "@onReal"


def _entity_of(holder: Any) -> Entity:
    return holder._owner if isinstance(holder, EntityComponent) else holder


def _address_of(function: Any, holder: Any) -> Address:
    """A method goes by its place among the bases, so that `super()` means the same over there."""
    slot = holder._slot if isinstance(holder, EntityComponent) else None
    for index, base in enumerate(type(holder).__mro__):
        if vars(base).get(function.__name__) is function:
            return METHOD, slot, index, function.__name__
    if "<" not in function.__qualname__ and ".__" not in function.__qualname__:
        return FUNCTION, slot, function.__module__, function.__qualname__
    for index, base in enumerate(type(holder).__mro__):
        for name, each in vars(base).items():
            if each is function:
                return METHOD, slot, index, name
    raise TypeError(f"{function.__qualname__} has no name by which another cell could call it")


def post(
    entity: Entity,
    address: Address,
    arguments: tuple[Any, ...],
    keywords: dict[str, Any] | None = None,
    is_awaited: bool = False,
) -> Future | None:
    future, reply_id = None, 0
    if is_awaited:
        what = f"{entity.className} {entity.id}: {address[-1]}"
        future, reply_id = replies.expect(what, state.call_timeout)
    engine._post(entity, (address, arguments, keywords or None, reply_id))
    return future


def _send(
    function: Any, holder: Any, arguments: tuple[Any, ...], keywords: Any, is_awaited: bool
) -> Any:
    entity = _entity_of(holder)
    if engine._cellsInView() and not entity.isGhost:  # the test may act on any cell at once
        return engine._visit(entity, lambda: function(holder, *arguments, **keywords))
    return post(entity, _address_of(function, holder), arguments, keywords, is_awaited)


def forward(function: Callable[..., Any], entity: Entity, /, *arguments: Any, **named: Any) -> Any:
    """For a function that has found `engine._isElsewhere(entity)`: calls it again over there."""
    return _send(function, entity, arguments, named, False)


def mark(function: Any, has_result: bool) -> Any:
    if getattr(function, IS_MARKED, None) is not None:
        return function
    is_awaited = has_result or is_async(function)

    def on_real(holder: Any, /, *arguments: Any, **keywords: Any) -> Any:
        if engine._isElsewhere(holder._owner if isinstance(holder, EntityComponent) else holder):
            return _send(on_real, holder, arguments, keywords, is_awaited)
        return function(holder, *arguments, **keywords)

    # As functools.wraps does, which takes long to import.
    for name in ("__module__", "__name__", "__qualname__", "__doc__"):
        setattr(on_real, name, getattr(function, name))
    vars(on_real).update(vars(function), __wrapped__=function, **{IS_MARKED: True})
    return on_real


def onReal(function: Function) -> Function:
    """Marks a method, or a function whose first argument is an entity, to run where that is real.

    Called on a ghost it gives None, or a Future if it is `async def`.
    """
    if type(function) is not type(onReal):
        raise TypeError(f"onReal marks a function, not a {type(function).__name__}")
    # A world's modules are imported anew for each world, and one cell needs no wrapper.
    if state.is_single and not function.__module__.startswith(("cellwright.", "_cellwright")):
        return function
    marked: Function = mark(function, False)
    return marked


def ask(method: Any, /, *arguments: Any, **keywords: Any) -> Future:
    """A Future of what an entity's method returns, whether the entity is real here or not."""
    holder = getattr(method, "__self__", None)
    entity = _entity_of(holder)
    if not isinstance(entity, engine.Entity):
        raise TypeError("ask takes a method of an entity or of a component, and then its arguments")
    if engine._isElsewhere(entity) and not (engine._cellsInView() and not entity.isGhost):
        function = getattr(method, "__func__", None)
        address = _address_of(function, holder) if function else (ACTION, method.__name__)
        future: Any = post(entity, address, arguments, keywords, True)
    else:
        future = engine._visit(entity, lambda: adopt(method(*arguments, **keywords), entity))
    if isinstance(future, Future):
        return future
    done = Future()
    done.set_result(future)
    return done

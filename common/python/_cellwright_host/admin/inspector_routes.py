"""What the inspector's page asks of a server. No request takes long, whatever the world's size."""

import json
import time
from collections.abc import Callable
from typing import Any

import cellwright
from _cellwright_core import _report
from cellwright import debug
from cellwright.console import CommandError, server, server_commands

from .. import shapes
from . import entity_text, search
from .routes import BadRequest, Request, route

# Measuring ends this long after a page last asked for it, so a page need not say that it closes.
LEASE_SECONDS = 3
PROFILE_SECONDS = 1
SHOWN_METHODS = 200
MAX_COORDINATE = 1e7
BINARY = "application/octet-stream"


class Lease:
    """Keeps something switched on while it is renewed."""

    def __init__(self, switch: Callable[[bool], None]) -> None:
        self._switch = switch
        self._end: float | None = None
        self.start = 0.0

    def renew(self) -> None:
        is_new, self._end = self._end is None, server.now() + LEASE_SECONDS
        if is_new:
            self.start = server.now()
            self._switch(True)
            self._review()

    def _review(self, _: object = None) -> None:
        left = (self._end or 0) - server.now()
        if left > 0:
            server.wait(left).add_done_callback(self._review)
        else:
            self._end = None
            self._switch(False)


def _switch_shapes(is_on: bool) -> None:
    debug.isWatched, shapes.board = is_on, shapes.Board()


def _switch_counting(is_on: bool) -> None:
    server.listener.countTraffic(is_on)


_drawing = Lease(_switch_shapes)
_counting = Lease(_switch_counting)


def _whole(request: Request, name: str) -> int:
    """0 if it is not given."""
    text = request.query.get(name, "0")
    if not (text.isascii() and text.isdigit() and len(text) <= 10 and int(text) < 2**31):
        raise BadRequest(f"{name} must be a whole number below 2^31")
    return int(text)


def _view(request: Request) -> tuple[float, float, float, float]:
    try:
        x, z, u, v = map(float, request.query.get("view", "").split(","))
        if -MAX_COORDINATE <= min(x, z) and x <= u <= MAX_COORDINATE and z <= v <= MAX_COORDINATE:
            return x, z, u, v
    except ValueError:
        pass
    raise BadRequest("view must be LOW_X,LOW_Z,HIGH_X,HIGH_Z, each within 10,000 km")


def _cell_route(method: str, name: str) -> Callable[[Callable[[Request], None]], None]:
    def add(function: Callable[[Request], None]) -> None:
        @route(method, f"/inspect/{name}")
        def answer(request: Request) -> None:
            if not server.listener.hasCell():
                raise BadRequest("this process has no cell")
            function(request)

    return add


def _respond(request: Request, value: object) -> None:
    """For a value that is plain already."""
    request.respond(json.dumps(value).encode(), "application/json")


@_cell_route("GET", "overview")
def overview(request: Request) -> None:
    found = server.listener.overview(_whole(request, "space"))
    _respond(request, {**found, "spaces": sorted(set(found["spaces"])),
                       "players": sorted(found["players"])})


_last_drawn: tuple[int, float] | None = None
_failed_id = 0


def _let_draw(id: int) -> None:
    """Once a tick, and after an exception not until another entity has been chosen."""
    global _last_drawn, _failed_id
    if id == _failed_id or _last_drawn == (id, cellwright.time()):
        return
    _last_drawn, _failed_id = (id, cellwright.time()), 0
    entity = cellwright.entities.get(id)
    if hasattr(type(entity), "onDebugDraw") and not server.listener.standing(id)[0]:
        try:
            entity.onDebugDraw()
        except Exception as error:
            _failed_id = id
            _report(error, f"{entity.className} {id}: onDebugDraw")


@_cell_route("GET", "frame")
def frame(request: Request) -> None:
    """The size of a JSON heading, in four bytes; the heading; and the entities' rows."""
    start = time.thread_time()
    space, view, chosen = _whole(request, "space"), _view(request), _whole(request, "chosen")
    client = _whole(request, "client")
    drawn: tuple[list[Any], bool] = [], False
    if _whole(request, "shapes"):
        _drawing.renew()
        shapes.board.look(space, view)
        _let_draw(chosen)
        drawn = shapes.board.within(space, view)
    heading, rows = server.listener.survey(space, view, chosen, client)
    heading["shapes"], heading["hasMoreShapes"] = drawn
    text = json.dumps(heading)
    # It goes in last, so that it covers the encoding too.
    encoded = f'{text[:-1]}, "seconds": {time.thread_time() - start:.6f}}}'.encode()
    request.respond(len(encoded).to_bytes(4, "little") + encoded + rows, BINARY)


@_cell_route("GET", "brushes")
def brushes(request: Request) -> None:
    found = server.listener.brushes(_whole(request, "space"), _whole(request, "first"))
    request.respond(found, BINARY)


@_cell_route("GET", "entity")
def entity(request: Request) -> None:
    found = cellwright.entities.get(_whole(request, "id"))
    watcher = cellwright.entities.get(_whole(request, "client"))
    if found is None:
        _respond(request, None)
        return
    why = None if watcher is None else cellwright.why(watcher, found)
    _respond(request, {**entity_text.summary(found), "groups": entity_text.groups(found),
                       "why": why})


@_cell_route("GET", "search")
def find(request: Request) -> None:
    _respond(request, search.step(request.query.get("text", ""), _whole(request, "from")))


@_cell_route("GET", "traffic")
def traffic(request: Request) -> None:
    """Totals since `start`. The page takes the differences."""
    _counting.renew()
    _respond(request, {"start": _counting.start, "time": server.now(),
                       "rows": server.listener.traffic()})


@_cell_route("POST", "profile")
def profile(request: Request) -> None:
    async def take() -> None:
        try:
            data = (await server_commands.profile(PROFILE_SECONDS)).data
        except CommandError as error:
            _respond(request, {"problem": str(error)})
        else:
            _respond(request, {**data, "methods": data["methods"][:SHOWN_METHODS]})

    cellwright.startTask(take())

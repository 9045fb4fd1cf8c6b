"""Commands about the server as a whole, and its clients."""

import math
from typing import Any

import cellwright
from _cellwright_core import _report
from cellwright.gameplay import calls

from . import base, server, world
from .commands import CommandError, Result, command
from .parameters import PlayerName
from .profiling import Profile
from .text import counted, printable, suggestion, table

MAX_PROFILE_SECONDS = 600
SHOWN_METHODS = 30
MAX_DRAIN_SECONDS = 3600
SAVE_SECONDS = 30
DRAIN_SAVE = "drain"
REMINDER_SECONDS = (600, 300, 60, 30, 10, 5)


@command
def status() -> Result:
    """Shows the server's counters."""
    if not server.listener:
        raise CommandError("on the simulator, read sim.stats")
    counters = server.listener.counters()
    return Result(table(counters.items()), counters)


@command
async def players() -> Result:
    """Lists the players, with or without a cell part."""
    listed = world.players_of_cluster()
    if listed is None:
        listed = await base.ask(base.list_players) or []
        listed += [(name, each.id, each.className) for name, each in world.players().items()]
    found = {name: (id, kind) for name, id, kind in listed}
    rows = [(name, *found[name]) for name in sorted(found)]
    heading = "name", "id", "type"
    return Result(f"{table([heading, *rows])}\n{counted(len(rows), 'player')}",
                  [dict(zip(heading, row)) for row in rows])


@command
async def kick(player: PlayerName, *reason: str) -> str:
    """Logs a player out, and tells the client why."""
    everyone, why = world.players(), " ".join(reason) or "an operator logged you out"
    found: Any = everyone.get(player) or cellwright.findPlayer(player)
    if isinstance(found, cellwright.Entity):
        found.disconnect(why)
    elif not await base.ask(base.kick, player, why):
        raise CommandError(f"no player is called {player!r}{suggestion(player, everyone)}")
    return f"kicked {printable(player)}"


@command
async def profile(seconds: float = 5) -> Result:
    """Measures the time in each script method for a while. Scripts run slower meanwhile."""
    if not 0 < seconds <= MAX_PROFILE_SECONDS:
        raise CommandError(f"a profile may take up to {MAX_PROFILE_SECONDS} seconds")
    start, taking = server.now(), Profile()
    try:
        base.ask(base.start_profile)
        await server.wait(seconds)
    finally:
        rows = taking.stop()
    seconds = server.now() - start
    rows += await base.ask(base.stop_profile) or ()
    rows.sort(key=lambda row: -row["own_seconds"])
    lines = [(f"{row['own_seconds'] / seconds:.2%}", f"{row['own_seconds'] * 1000:.1f}",
              f"{row['total_seconds'] * 1000:.1f}", row["calls"], row["role"], row["method"],
              row["place"]) for row in rows[:SHOWN_METHODS]]
    text = table([("core", "own ms", "total ms", "calls", "role", "method", "place"), *lines])
    return Result(f"{text}\nin {seconds:.1f} s", {"seconds": seconds, "methods": rows})


def _warn_players(seconds: int, message: str) -> None:
    text = f"The server is shutting down in {counted(seconds, 'second')}. {message}".rstrip()
    base.ask(base.warn, seconds, text)
    for player in world.players().values():
        try:
            if calls.handles(player, "onDrain"):
                calls.callHandler(player, "onDrain", seconds, text)
            else:
                calls.callHandler(player, "onMessage", text)
        except Exception as error:
            _report(error, f"{calls.describe(player)}: warning of the drain")


async def _save() -> None:
    """Stored entities need nothing here, since every shutdown writes them."""
    try:
        await cellwright.waitFor(cellwright.saveSpace(DRAIN_SAVE), SAVE_SECONDS)
    except (cellwright.SaveError, TimeoutError) as error:
        server.log(problem := f"the server is exiting, but its space was not saved: {error}")
        raise CommandError(problem) from error


@command
async def drain(seconds: float = 10, *message: str) -> Result:
    """Refuses logins, warns the players, waits for them to leave, saves and exits.

    A cluster's cell instead gives all that it has to the others, and nobody is disturbed.
    """
    if not 0 <= seconds <= MAX_DRAIN_SECONDS:
        raise CommandError(f"a drain may take up to {MAX_DRAIN_SECONDS} seconds")
    listener = server.listener
    if listener and listener.isMember():
        listener.refuseLogins()
        listener.stop()
        return Result("left the cluster", {"exits": True})
    if listener:
        listener.refuseLogins()
    end = server.now() + seconds
    reminders = [seconds, *(each for each in REMINDER_SECONDS if each < seconds)]
    try:
        while (left := end - server.now()) > 0 and (not listener or listener.clientCount()):
            if reminders and left <= reminders[0] + 1e-6:
                _warn_players(math.ceil(reminders.pop(0)), " ".join(message))
            await server.wait()
        if world.players_of_cluster() is None:  # else it is a simulated cluster
            await _save()
    finally:
        if listener:
            listener.stop()
    if not listener:
        for player in world.players().values():
            player.disconnect("the server is shutting down")
    return Result(f"saved the default space as {DRAIN_SAVE}, and exited", {"exits": True})

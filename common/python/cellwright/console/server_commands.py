"""Commands about the server as a whole, and its clients."""

import math

from _cellwright_core import _report
from cellwright.gameplay import calls

from . import server, world
from .commands import CommandError, Result, command
from .parameters import Player
from .text import counted, printable, table

MAX_DRAIN_SECONDS = 3600
REMINDER_SECONDS = (600, 300, 60, 30, 10, 5)


@command
def status() -> Result:
    """Shows the server's counters."""
    if not server.listener:
        raise CommandError("on the simulator, read sim.stats")
    counters = server.listener.counters()
    return Result(table(counters.items()), counters)


@command
def kick(player: Player, *reason: str) -> str:
    """Logs a player out, and tells the client why."""
    name = player.loginName
    player.disconnect(" ".join(reason) or "an operator logged you out")
    return f"kicked {printable(name)}"


def _warn_players(seconds: int, message: str) -> None:
    text = f"The server is shutting down in {counted(seconds, 'second')}. {message}".rstrip()
    for player in world.players().values():
        try:
            if calls.handles(player, "onDrain"):
                calls.callHandler(player, "onDrain", seconds, text)
            else:
                calls.callHandler(player, "onMessage", text)
        except Exception as error:
            _report(error, f"{calls.describe(player)}: warning of the drain")


@command
async def drain(seconds: float = 10, *message: str) -> Result:
    """Refuses logins, warns the players, waits for them to leave, saves and exits."""
    if not 0 <= seconds <= MAX_DRAIN_SECONDS:
        raise CommandError(f"a drain may take up to {MAX_DRAIN_SECONDS} seconds")
    listener = server.listener
    if listener:
        listener.refuseLogins()
    end = server.now() + seconds
    reminders = [seconds, *(each for each in REMINDER_SECONDS if each < seconds)]
    try:
        while (left := end - server.now()) > 0 and (not listener or listener.clientCount()):
            if reminders and left <= reminders[0] + 1e-6:
                _warn_players(math.ceil(reminders.pop(0)), " ".join(message))
            await server.wait()
    finally:
        if listener:
            listener.stop()
    if not listener:
        for player in world.players().values():
            player.disconnect("the server is shutting down")
    return Result("drained; the server is exiting", {"exits": True})

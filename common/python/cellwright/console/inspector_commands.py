"""The way to the inspector."""

from . import server
from .commands import CommandError, Result, command


@command
def inspector() -> Result:
    """Prints the address of the inspector's page, with the token in it."""
    absence = server.listener.inspectorAbsence() if server.listener else "this is the simulator"
    if absence:
        raise CommandError(f"no inspector: {absence}")
    # Only the console's end knows by which name it reaches the listener.
    return Result("", {"opens": "/inspector/"})

"""The admin listener's routes that are written in Python. server/admin/bridge.c calls this.

A route runs between two ticks, in the cell's interpreter, so it reads the world as a script does.
The token has been checked by then. To add some, list their module here.
"""

from cellwright.console.server import after_tick

from . import console_routes, inspector_routes
from .routes import attach, handle

__all__ = ["after_tick", "attach", "console_routes", "handle", "inspector_routes"]

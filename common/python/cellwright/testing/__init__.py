"""Real server and client code on a virtual clock. See docs/testing.md."""

from _cellwright_sim import WorldError

from .client import Client
from .link import Link
from .raising import raises
from .sim import LoginError, Sim

__all__ = ["Client", "Link", "LoginError", "Sim", "WorldError", "raises"]

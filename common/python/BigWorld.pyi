from typing import Any

from cellwright import *  # noqa: F401, F403

def __getattr__(name: str) -> Any: ...

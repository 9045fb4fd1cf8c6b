"""Running a console command on the simulator."""

import shlex
from collections.abc import Callable

from cellwright.console import Result, running, server

LONGEST_COMMAND_SECONDS = 4000


def run(line: str, step: Callable[[], object], tick_rate: float) -> Result:
    server.forget_waits()
    outcome = running.run(shlex.split(line))
    for _ in range(int(LONGEST_COMMAND_SECONDS * tick_rate)):
        if outcome.done():
            result: Result = outcome.result()
            return result
        step()
        server.after_tick(1 / tick_rate)
    raise TimeoutError(f"`{line}` had not ended after {LONGEST_COMMAND_SECONDS} s")

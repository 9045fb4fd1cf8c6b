"""Lets a test act as the scripts of the cell that it is on."""

from typing import Any

import cellwright


class Envoy(cellwright.Entity):
    results: tuple[Any, ...] = ()

    def onTimer(self, id: int, expression: str) -> None:
        self.results = (eval(expression, {"cellwright": cellwright, "e": self}),)

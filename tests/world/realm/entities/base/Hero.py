from typing import Any

import cellwright
import journal


@journal.notes("onBase", "onClientEnabled", "onGetCell", "onDestroy")
class Hero(cellwright.Proxy):
    gold = 10

    def buy(self, item: str) -> None:
        self.gold -= 1
        self.bag.append(item)
        self.client.hear(item)

    def bounce(self, left: int) -> None:
        self.cell.bounce(left - 1)

    def keep(self, value: Any) -> None:
        self.notes = value

from typing import Any

import cellwright
import journal


@journal.notes("onCell", "onSpawn", "onGetWitness", "onLoseWitness", "onLogout", "onDestroy")
class Hero(cellwright.Entity):
    health = 100

    def wave(self, caller: int) -> None:
        journal.entries.append(("Hero", "wave", caller))

    def bounce(self, left: int) -> None:
        self.health = left
        if left:
            self.base.bounce(left)

    def adopt(self, patron: Any) -> None:
        self.patron = patron

import random

import cellwright
import town


class Spawner(cellwright.Entity):
    """Keeps `population` walkers in town. No client ever hears of it."""

    population: int

    def onSpawn(self) -> None:
        self.walkers: list[cellwright.Entity] = []  # not in Spawner.def, so plain Python
        self.onTimer()
        self.addTimer(random.uniform(0, 5), repeat=5)

    def onTimer(self) -> None:
        self.walkers = [walker for walker in self.walkers if not walker.isDestroyed]
        while len(self.walkers) < self.population:
            walker = cellwright.spawn(
                "Walker",
                town.street_point(self.position.x, self.position.z, spread=town.BLOCK),
                name=town.random_name(),
                trade=random.choice(town.TRADES),
                greeting=random.choice(town.GREETINGS),
                speed=random.uniform(1, 3),
                blocksLeft=random.randint(2, 20),
            )
            self.walkers.append(walker)

import cellwright
import journal


@journal.notes("onClientEnabled", "onDestroy")
class Account(cellwright.Proxy):
    def play(self) -> None:
        self.motto = "farewell"
        self.client.hear("chosen")
        self.hero = cellwright.createEntity("Hero", health=7, position=(3, 0, 4))
        self.giveClientTo(self.hero)
        self.hero.client.hear("welcome")

import cellwright
import ledger
from Pedlar import Pedlar


class Shopper(Pedlar):
    async def buy(self, caller, seller):
        if seller in cellwright.entities:
            await self.trade(cellwright.entities[seller])

    def note(self, caller, number):
        ledger.notes.append(number)

    def onLogout(self):
        ledger.logouts.append(self.id)

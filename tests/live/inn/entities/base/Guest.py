import cellwright
import menu


class Guest(cellwright.Proxy):
    def onClientEnabled(self) -> None:
        cellwright.channel(f"table of {self.loginName}").join(self)
        cellwright.globalData[self.loginName] = self

    async def order(self, words: str) -> None:
        cellwright.createEntity("Porter", guest=self).addTimer(0.1, 0, words)
        self.bill.append(await self.cell.fetch(f"{menu.DISH} for {self.loginName}"))
        del self.bill[:-3]
        await self.writeToDB()
        cellwright.channel(f"table of {self.loginName}").clients.onGossip(words)
        if self.client:
            self.client.onServed()

    def onClientDeath(self) -> None:
        del cellwright.globalData[self.loginName]
        self.destroy(deleteFromDB=self.loginName.startswith("stranger"))

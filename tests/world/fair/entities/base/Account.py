import cellwright


class Account(cellwright.Proxy):
    async def onClientEnabled(self):
        self.visits += 1
        if self.pedlarID:
            pedlar = await cellwright.loadEntity("Pedlar", self.pedlarID)
        else:
            pedlar = cellwright.createEntity("Pedlar")
            pedlar.writeToDB()
            self.pedlarID = pedlar.databaseID
        if self.hasClient:
            self.giveClientTo(pedlar)

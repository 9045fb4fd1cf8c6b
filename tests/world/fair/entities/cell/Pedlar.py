import cellwright


class Pedlar(cellwright.Entity):
    told = None

    async def ask(self, callerID):
        self.told = await self.base.tally()

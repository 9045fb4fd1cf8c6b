import cellwright
import ledger


class Pedlar(cellwright.Entity):
    async def trade(self, seller):
        """Buys its oldest good for one coin. Gives whether that is now durable."""
        if not await cellwright.gather(self, seller) or not seller.goods:
            return False
        with cellwright.transaction(self, seller) as deal:
            good = seller.goods.pop(0)
            self.goods.append(good)
            self.gold -= 1
            seller.gold += 1
        if await deal.confirmed:
            ledger.confirmed.append((self.id, good))
            return True
        return False

    def onTimer(self, timer, seller):
        if seller in cellwright.entities:
            return self.trade(cellwright.entities[seller])

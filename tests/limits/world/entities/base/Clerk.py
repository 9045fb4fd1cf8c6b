import cellwright


class Clerk(cellwright.Proxy):
    def bounce(self, left):
        if left:
            self.cell.bounce(left - 1)

    def keep(self, data):
        pass

    async def dawdle(self, seconds):
        await cellwright.sleep(seconds)
        return True

    def onLogOnAttempt(self):
        return cellwright.LOG_ON_WAIT_FOR_DESTROY

import cellwright


class Avatar(cellwright.Entity):
    async def advance(self, callerID: int, seconds: float) -> None:
        self.stage = 1
        await cellwright.sleep(seconds)
        self.stage = 2

    def onLogout(self) -> None:
        self.last_login = cellwright.accounts.loginOf(self.loginName)

from typing import Any

import cellwright


class Avatar(cellwright.Proxy):
    def divide(self, dividend: int, divisor: int) -> tuple[int, int]:
        return divmod(dividend, divisor)

    def askCell(self) -> Any:
        return self.cell.height()

    def openVault(self) -> Any:
        return cellwright.createEntity("Vault")

    async def banSelf(self) -> str:
        login = cellwright.accounts.loginOf(self.loginName)
        await cellwright.accounts.create("heir", "a long password")
        cellwright.accounts.ban(self.loginName, "by the base")
        return login.method if login else ""

    def spin(self) -> None:
        while True:
            pass

import cellwright

logins: list[cellwright.accounts.Login | None] = []


def onLogin(name: str, data: bytes) -> None:
    logins.append(cellwright.accounts.loginOf(name))

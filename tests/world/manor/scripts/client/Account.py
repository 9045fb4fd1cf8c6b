import BigWorld


class Account(BigWorld.Entity):
    pass


class PlayerAccount(Account):
    pass

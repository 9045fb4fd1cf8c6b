import BigWorld


class Grounds(BigWorld.Entity):
    pass

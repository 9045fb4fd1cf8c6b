class Sack:
    def __init__(self, wares=()):
        self.wares = list(wares)


class Converter:
    def createObjFromDict(self, fields):
        return Sack(fields["wares"])

    def getDictFromObj(self, sack):
        self.conversions += 1
        return {"wares": sack.wares}

    def isSameType(self, value):
        return isinstance(value, Sack)

    conversions = 0


converter = Converter()

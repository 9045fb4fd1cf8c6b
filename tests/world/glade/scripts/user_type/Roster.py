class Roster(set):
    pass


class Converter:
    def createObjFromDict(self, fields):
        return Roster(fields["ids"])

    def getDictFromObj(self, roster):
        return {"ids": sorted(roster)}

    def isSameType(self, value):
        return isinstance(value, Roster)


converter = Converter()

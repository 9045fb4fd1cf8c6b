import cellwright


class Avatar(cellwright.Entity):
    def count(self, number):
        pass

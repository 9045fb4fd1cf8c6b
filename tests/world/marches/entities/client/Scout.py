import cellwright


class Scout(cellwright.Entity):
    def count(self, number):
        pass

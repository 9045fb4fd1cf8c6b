import cellwright


class Chest(cellwright.Entity):
    def prerequisites(self):
        return ["lid.txt"] * self.lids

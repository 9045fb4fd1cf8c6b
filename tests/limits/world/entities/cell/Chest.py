import cellwright


class Chest(cellwright.Entity):
    pass

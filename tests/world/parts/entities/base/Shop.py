import cellwright


class Shop(cellwright.Entity):
    def __init__(self):
        self.createCellEntity()

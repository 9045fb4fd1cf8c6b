import cellwright


class Banker(cellwright.Entity):
    pass

import cellwright


class Mover(cellwright.Entity):
    pass

import cellwright


class Thing(cellwright.Entity):
    pass

import cellwright


class Guest(cellwright.Entity):
    pass

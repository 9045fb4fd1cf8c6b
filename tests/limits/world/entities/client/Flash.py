import cellwright


class Flash(cellwright.Entity):
    pass

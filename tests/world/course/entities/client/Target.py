import cellwright


class Target(cellwright.Entity):
    pass

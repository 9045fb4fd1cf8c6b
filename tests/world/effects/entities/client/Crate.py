import cellwright


class Crate(cellwright.Entity):
    pass

import cellwright


class Crate(cellwright.Entity):
    weight = 12

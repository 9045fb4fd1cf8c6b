import cellwright


class Crier(cellwright.Entity):
    pass

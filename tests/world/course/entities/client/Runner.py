import cellwright


class Runner(cellwright.Entity):
    pass

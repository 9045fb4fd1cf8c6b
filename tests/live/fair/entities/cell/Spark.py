import cellwright


class Spark(cellwright.Entity):
    pass

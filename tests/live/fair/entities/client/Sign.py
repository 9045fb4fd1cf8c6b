import cellwright


class Sign(cellwright.Entity):
    pass

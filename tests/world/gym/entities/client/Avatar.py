import cellwright


class Avatar(cellwright.Entity):
    pass

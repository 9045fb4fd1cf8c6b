import cellwright


class Guild(cellwright.Entity):
    pass

import cellwright


class Pebble(cellwright.Entity):
    pass

import cellwright


class Prop(cellwright.Entity):
    pass

import cellwright


class Packer(cellwright.Entity):
    __slots__ = ("strap", "__dict__")

import cellwright


class Torch(cellwright.Entity):
    def __init__(self):
        self.seen_in_init = getattr(self, "keys", None)

import cellwright


class Confetti(cellwright.Entity):
    pass

import cellwright


class Mover(cellwright.Entity):
    def __init__(self):
        self.physics.solid = "brush"
        self.physics.moveType = "push"

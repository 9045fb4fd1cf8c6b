import cellwright


class Target(cellwright.Entity):
    def __init__(self):
        self.physics.mins, self.physics.maxs = (-0.2, -0.75, -0.2), (0.2, 1, 0.2)
        self.physics.solid = "box"

from Thing import Thing


class Avatar(Thing):
    def onSpawn(self):
        self.physics.solid = "box"
        self.physics.moveType = "walk"
        self.physics.mins = (-0.5, -0.75, -0.5)
        self.physics.maxs = (0.5, 1, 0.5)

import cellwright


class Runner(cellwright.Entity):
    def __init__(self):
        self.physics.mins, self.physics.maxs = (-0.5, -0.75, -0.5), (0.5, 1, 0.5)
        self.physics.solid = "box"
        self.physics.moveType = "walk"
        self.shots = []

    def shoot(self, caller, aim):
        """Records what the same shot hits with and without rewinding."""
        start = self.position
        end = start + (aim - start) * 2

        def fire():
            return cellwright.trace(start, end, ignore=self, mask=cellwright.MASK_SHOT).entity

        with cellwright.rewound(self) as seconds:
            rewound = fire()
        self.shots.append(
            dict(rewound=rewound, plain=fire(), seconds=seconds, start=tuple(start), yaw=self.yaw)
        )

import cellwright


class Spark(cellwright.Entity):
    def __init__(self):
        self.born = cellwright.time()
        self.first_velocity = tuple(self.velocity)
        self.updates = []

    def onVisualUpdate(self, dt):
        self.updates.append(dt)
        if len(self.updates) == getattr(self, "most_updates", None):
            self.destroy()

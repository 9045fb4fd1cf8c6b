import cellwright


class Guild(cellwright.Entity):
    def __init__(self):
        self.addTimer(1, 1)

    def onTimer(self, id, userData):
        self.dues += 1

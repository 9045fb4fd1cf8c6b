import cellwright


class Lamp(cellwright.EntityComponent):
    def __init__(self):
        self.lit = 0

    def light(self):
        self.lit += 1

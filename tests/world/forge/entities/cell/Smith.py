import cellwright


class Smith(cellwright.Entity):
    def train(self, callerID):
        self.skill += 1

import cellwright


class Avatar(cellwright.Entity):
    uploads = 0
    times = None, None  # of the last two

    def idle(self, callerID):
        pass

    def upload(self, callerID, data):
        self.uploads += 1
        self.times = self.times[1], cellwright.time()

import cellwright


class Avatar(cellwright.Entity):
    uploads = 0

    def upload(self, callerID, data):
        self.uploads += 1

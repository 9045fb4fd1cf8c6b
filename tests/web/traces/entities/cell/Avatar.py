import cellwright


class Avatar(cellwright.Entity):
    def upload(self, callerID, blob):
        self.wide = len(blob)

    def echo(self, callerID, *values):
        self.client.hear(0, repr(values))

    def rekey(self):
        self.combination += 1

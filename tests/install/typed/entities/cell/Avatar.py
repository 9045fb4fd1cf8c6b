import cellwright


class Avatar(cellwright.Entity):
    def fill(self, callerID, bag):
        self.bag = bag

    def shout(self, callerID, small, large, real, place, blob, anything):
        self.client.echo(small, large, real, place, blob, self, anything)

import BigWorld


class Avatar(BigWorld.Entity):
    def bow(self, source):
        self.bows += 1

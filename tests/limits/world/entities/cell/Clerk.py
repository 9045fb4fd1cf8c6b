import cellwright


class Clerk(cellwright.Entity):
    def bounce(self, left):
        if left:
            self.base.bounce(left - 1)

import cellwright


class Sign(cellwright.Entity):
    useMode = "press"
    useHint = "Read"
    reads = 0

    def onUse(self):
        self.reads += 1

import cellwright


class Tool(cellwright.Entity):
    alwaysActive = True

    def sound(self):
        return "old tool"

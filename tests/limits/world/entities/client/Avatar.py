import cellwright


class Avatar(cellwright.Entity):
    def download(self, data):
        pass

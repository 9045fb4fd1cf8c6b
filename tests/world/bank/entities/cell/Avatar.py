import cellwright


class Avatar(cellwright.Entity):
    def height(self) -> float:
        return float(self.position.y)

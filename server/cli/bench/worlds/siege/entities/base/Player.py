import cellwright


class Player(cellwright.Proxy):
    def bank(self, value: object) -> None:
        self.banked = value

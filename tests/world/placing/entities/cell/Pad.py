import cellwright


class Pad(cellwright.Entity):
    classnames = ("trigger_pad",)

    def onTouch(self, other: cellwright.Entity) -> None:
        self.toucher = other

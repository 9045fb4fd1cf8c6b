import cellwright


class Clock(cellwright.Entity):
    def chime(self, sound: str) -> None:
        pass

import cellwright


class Lantern(cellwright.Entity):
    """A prop beside each iron door. Each client makes its own, so it costs the server nothing."""

    def prerequisites(self) -> list[str]:
        return ["props/lantern.obj"]

    def onEnterWorld(self, resources: dict[str, cellwright.Model]) -> None:
        self.model = resources["props/lantern.obj"]

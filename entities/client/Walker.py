import cellwright


class Walker(cellwright.Entity):
    """Its `position` follows what the server sends, smoothly, so it only needs a model."""

    def prerequisites(self) -> list[str]:
        return ["people/figure.obj"]

    def onEnterWorld(self, resources: dict[str, cellwright.Model]) -> None:
        self.model = resources["people/figure.obj"]

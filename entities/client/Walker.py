import cellwright


class Walker(cellwright.Entity):
    """Its `position` is interpolated from what the server sends, so there is only a model to set."""

    def prerequisites(self) -> list[str]:
        return ["people/figure.obj"]

    def onEnterWorld(self, resources: dict[str, cellwright.Model]) -> None:
        self.model = resources["people/figure.obj"]

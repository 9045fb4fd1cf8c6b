import cellwright


def preload(resources: list[str]) -> None:
    """Loaded once, before any entity enters, and kept for the client's life."""
    resources.append("ui/open_prompt.txt")


class HouseDoor(cellwright.Entity):
    style: str
    isOpen: int
    lantern: cellwright.Entity | None = None

    def prerequisites(self) -> list[str]:
        """Loaded on the loading thread before the door enters, and released when it leaves."""
        return [f"doors/{self.style}.obj"]

    def onEnterWorld(self, resources: dict[str, cellwright.Model]) -> None:
        """Runs on its first entry, and again on each return from the cache."""
        self.model = resources[f"doors/{self.style}.obj"]
        if self.style == "iron":
            self.lantern = cellwright.spawn("Lantern", self.position + (3, 2, 0), isLit=self.isOpen)

    def set_isOpen(self, old: int) -> None:
        if self.lantern:
            self.lantern.isLit = self.isOpen

    def onLeaveWorld(self) -> None:
        if self.lantern:
            self.lantern.destroy()
        self.lantern = None

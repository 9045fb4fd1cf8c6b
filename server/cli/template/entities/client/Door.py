import cellwright


def preload(resources: list[str]) -> None:
    """Loaded once, and kept for the client's life."""
    resources.append("ui/handle.txt")


class Door(cellwright.Entity):
    def prerequisites(self) -> list[str]:
        """Loaded before the door enters the world, and freed when it leaves."""
        return [f"doors/{self.style}.obj"]

    def onEnterWorld(self, resources: dict[str, cellwright.Model]) -> None:
        self.model = resources[f"doors/{self.style}.obj"]
        print(f"door {self.id} is in view")

    def set_isOpen(self, old: int) -> None:
        print(f"door {self.id} is {'open' if self.isOpen else 'shut'}")

    def creak(self) -> None:
        print("creak")

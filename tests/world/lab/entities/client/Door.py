import cellwright
from recording import Recording, recorded


def preload(resources):
    resources.append("ui/handle.png")


class Door(Recording, cellwright.Entity):
    def prerequisites(self):
        self.record("prerequisites", self.style)
        return [f"doors/{self.style}.glb"]

    def onEnterWorld(self, resources):
        self.record("onEnterWorld", sorted(resources))
        self.model = resources.get(f"doors/{self.style}.glb")

    onLeaveWorld = recorded("onLeaveWorld")
    set_isOpen = recorded("set_isOpen")
    creak = recorded("creak")

import cellwright
from main import told


def preload(resources):
    resources.append("font.txt")


class Crate(cellwright.Entity):
    def __init__(self):
        self.visits = 0
        told.append(f"init {self.hp}")

    def prerequisites(self):
        return [f"crates/{self.style}.txt"] if self.style else None

    def onEnterWorld(self, resources):
        self.visits += 1
        self.model = self.kept = resources.get(f"crates/{self.style}.txt")
        told.append(f"enter {self.hp} {sorted(resources)}")

    def onLeaveWorld(self):
        told.append("leave")

    def set_hp(self, old):
        told.append(f"hp {old} {self.hp}")

    def set_phase(self):
        told.append(f"phase sees {self.tiles}")

    def set_tiles(self, old):
        told.append(f"tiles {old} {self.tiles}")

    def setNested_bag(self, path, old):
        told.append(f"nested {path} {old}")

    def setSlice_bag(self, path, old):
        told.append(f"slice {path} {len(old)}")

    def setNested_notes(self, path, old):
        told.append(f"note {path} {old}")

    def tell(self, blob):
        pass

    def ping(self, number):
        told.append(f"ping {100 // number}")

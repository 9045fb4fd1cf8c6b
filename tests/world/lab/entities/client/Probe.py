import cellwright
from recording import Recording, recorded


class Probe(Recording, cellwright.Entity):
    def __init__(self):
        super().__init__()
        self.record("__init__", self.hp)

    def onEnterWorld(self):
        self.record("onEnterWorld", self.hp, self.label, list(self.tiles))

    def set_phase(self, old):
        self.record("set_phase", old, list(self.tiles))

    def set_label(self, old):
        if self.label == "raise":
            raise ValueError("a client's script failed")

    onLeaveWorld = recorded("onLeaveWorld")
    set_hp = recorded("set_hp")
    set_bag = recorded("set_bag")
    setNested_bag = recorded("setNested_bag")
    setSlice_bag = recorded("setSlice_bag")
    set_tiles = recorded("set_tiles")

    count = recorded("count")
    download = recorded("download")
    whisper = recorded("whisper")
    aim = recorded("aim")

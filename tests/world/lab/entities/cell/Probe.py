import cellwright
from recording import Recording, recorded


class Probe(Recording, cellwright.Entity):
    # What a test wants every new probe to do.
    on_spawn = None

    def __init__(self):
        super().__init__()
        self.record("__init__", self.hp)

    def onSpawn(self):
        self.record("onSpawn")
        if Probe.on_spawn:
            Probe.on_spawn(self)

    def onThink(self):
        self.record("onThink", cellwright.time())

    def onTimer(self, id, userData):
        self.record("onTimer", id, userData, cellwright.time())

    onMove = recorded("onMove")
    onEnterTrap = recorded("onEnterTrap")
    onLeaveTrap = recorded("onLeaveTrap")
    onWitnessed = recorded("onWitnessed")
    onDestroy = recorded("onDestroy")

    note = recorded("note")
    upload = recorded("upload")
    mine = recorded("mine")
    wave = recorded("wave")
    cheat = recorded("cheat")

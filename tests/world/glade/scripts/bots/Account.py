import KBEngine
from journal import note, noting


class Account(KBEngine.Entity, noting("set_visits", "onEnterWorld")):
    def __init__(self):
        note(self, "__init__")
        self.base.listRangers()

    def onRangers(self, roster):
        if roster["ids"]:
            self.base.play(roster["ids"][0])
        else:
            self.base.recruit()

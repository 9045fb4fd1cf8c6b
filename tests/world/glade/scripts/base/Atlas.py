import KBEngine


class Atlas(KBEngine.Entity):
    def __init__(self):
        KBEngine.Entity.__init__(self)
        with open(KBEngine.getResFullPath("scripts\\data\\places.txt")) as stream:
            self.places = stream.read().split()
        self.clearings = {}
        KBEngine.globalData["atlas"] = self
        self.addTimer(1, 0, 0)

    def onTimer(self, timer, userArg):
        for place in self.places:
            KBEngine.createEntityAnywhere("Clearing", {"place": place, "label": place})

    def guide(self, ranger, place):
        ranger.cell.land(self.clearings[place].cell)

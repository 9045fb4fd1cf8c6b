import KBEngine


class Clearing(KBEngine.Entity):
    def __init__(self):
        KBEngine.addSpaceGeometryMapping(self.spaceID, None, "spaces/" + self.place)
        KBEngine.createEntity("Wolf", self.spaceID, (10, 0, 0), (0, 0, 0), {"prowls": True})

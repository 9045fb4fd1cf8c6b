from journal import noting

CALLBACKS = """onEnterSpace onLeaveSpace onSpaceGone onDestroy onTeleportFailure onMoveFailure
    onTurn onWitnessed"""


class Creature(noting(*CALLBACKS.split())):
    def move(self, point, userData=None):
        """Cellwright's own Entity has a `move` too."""
        return self.moveToPoint(point, self.pace, 0, userData, True, False)

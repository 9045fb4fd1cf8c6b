from Probe import Probe


class Boss(Probe):
    alwaysActive = True
    appealRadius = 400
    hp = 5000

    def onEnterTrap(self, entity, range, id):
        self.record("onEnterTrap", entity, range, id)

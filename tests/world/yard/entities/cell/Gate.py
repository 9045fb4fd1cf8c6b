from stock.Door import Door


class Gate(Door):
    classnames = ("func_gate",)
    speed = 320

    def onSpawn(self):
        self.phases = []

    def onPhase(self, phase, activator):
        self.phases.append(phase)
        super().onPhase(phase, activator)

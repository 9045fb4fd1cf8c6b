import cellwright


class Gate(cellwright.Entity):
    """It has the stock Door's behaviour without naming that as a base."""

    def onPhase(self, phase, activator=None):
        self.lastHeard = f"old {phase}"
        super().onPhase(phase, activator)

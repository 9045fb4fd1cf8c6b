import random

import cellwright


class Listener(cellwright.Entity):
    """Draws a random number for all that it hears, so that any change of order shows."""

    alwaysActive = True

    def __init__(self):
        self.heard = []

    def hear(self, *arguments):
        self.heard = [*self.heard[-3:], (*arguments, random.random())]

    onTick = onTimer = onMove = onEnterTrap = onLeaveTrap = hear

import cellwright
from stock.Slider import LOCK_COMMANDS, Slider
from stock.StockEntity import Entity, isPlayer


class Button(Slider):
    """Pressed by touch, use or damage. It fires its targets when it is fully in."""

    boxMins = (-0.25, -0.25, -0.25)
    boxMaxs = (0.25, 0.25, 0.25)
    startSound, moveSound, stopSound = "button/press", "button/move", ""
    commands = {
        "Press": "startOpening",
        "UnPress": "startClosing",
        "Toggle": "toggle",
        **LOCK_COMMANDS,
    }
    notifications = {
        "opening": "OnPress",
        "open": "OnPressed",
        "closing": "OnUnPress",
        "closed": "OnUnPressed",
    }

    def onTouch(self, other: Entity, contact: Entity = None) -> None:
        if self.maxHealth or self.useMode or self.phase != "closed" or not isPlayer(other):
            return
        if not self.targetname or self.gameRule("touchWhenNamed"):
            self.startOpening(other)

    def onPhase(self, phase: str, activator: Entity = None) -> None:
        """One that stays in is a switch: it turns its targets on, and off again."""
        is_switch, was_in = self.useMode in ("toggle", "hold"), self.frame == 1
        if phase in ("open", "closing"):
            self.frame = int(phase == "open")
        super().onPhase(phase, activator)
        if self.isDestroyed:
            return
        if phase == "open":
            use_type = cellwright.USE_ON if is_switch else cellwright.USE_TOGGLE
            cellwright.useTargets(self, activator, use_type, 1)
        elif phase == "closing" and is_switch and was_in:
            cellwright.useTargets(self, activator, cellwright.USE_OFF, 0)

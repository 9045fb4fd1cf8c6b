from stock.TriggerMultiple import TriggerMultiple


class TriggerOnce(TriggerMultiple):
    """Fires its targets once, and is then destroyed."""

    message: str

    def onSetUp(self) -> None:
        super().onSetUp()
        self.wait = -1
        if self.classname.lower() == "trigger_secret" and not self.message:
            self.message = "You found a secret"

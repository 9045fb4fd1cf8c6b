import cellwright

# What happened to each, by id. It is not the entity's own, so a restore leaves it as it is.
logs = {}
told = {}


class Mood:
    """A state machine."""

    def __init__(self, scout, memories):
        self.scout, self.memories, self.state = scout, memories, self.calm

    def calm(self):
        return "calm"

    def angry(self):
        return "angry"


class Scout(cellwright.Entity):
    alwaysActive = True

    @property
    def log(self):
        return logs.setdefault(self.id, [])

    def record(self, *entry):
        assert self.isReal()
        self.log.append(entry)

    def note(self, caller, number):
        self.record("note", number)

    def hurt(self, amount):
        self.hp -= amount
        return self.hp

    @cellwright.onReal
    def tell(self, *arguments, **keywords):
        self.record("tell", *arguments, *keywords.items())

    @cellwright.onReal
    async def ponder(self, seconds):
        try:
            await cellwright.sleep(seconds)
        finally:
            self.record("pondered")
        return self.hp

    def pester(self, other):
        if not other.isDestroyed:
            numbers = told.setdefault(other.id, [])
            numbers.append(len(numbers))
            other.tell(numbers[-1])

    @property
    def told(self):
        return told.get(self.id, [])

    @cellwright.onReal
    def halt(self):
        if self.vehicle:
            self.alightVehicle()
        self.velocity = (0, 0, 0)

    def divide(self, a, b):
        return a / b

    def beat(self):
        self.record("beat", cellwright.time())
        self.setThink(self.beat, 0.5)

    def ring(self, word):
        self.record("ring", word, cellwright.time())

    def onEnteredCell(self):
        self.record("entered")

    def onRestore(self):
        self.record("restored")

    def onDestroy(self):
        self.record("destroyed")

    def onEnterTrap(self, other, *details):
        self.record("enter", other)

    def onLeaveTrap(self, other, *details):
        self.record("leave", other)

    def onTouch(self, other):
        self.record("touch", other)

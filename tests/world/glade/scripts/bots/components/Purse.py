import KBEngine
from journal import note


class Purse(KBEngine.EntityComponent):
    def clink(self, amount):
        note(self, "clink", amount)

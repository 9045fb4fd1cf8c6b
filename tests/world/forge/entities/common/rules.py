from enum import Enum

STEP = 1
strikes = 0
anvils = {}
prices = {"iron": 3}


class Metal(Enum):
    IRON = 1
    GOLD = 2


class Ledger:
    def __init__(self):
        self.lines = []

    def title(self):
        return "old ledger"


ledger = Ledger()


def greet():
    return "old greeting"

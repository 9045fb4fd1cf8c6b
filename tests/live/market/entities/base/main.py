import cellwright
from market import open_market


def onStart():
    open_market("Banker", lambda **goods: cellwright.createEntity("Banker", **goods))

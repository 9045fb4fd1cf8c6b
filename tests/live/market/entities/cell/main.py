import cellwright
from market import open_market


def onStart(space):
    open_market("Trader", lambda **goods: cellwright.spawn("Trader", (0, 0, 0), **goods))

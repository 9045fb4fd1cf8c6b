from Probe import Probe
from recording import recorded


class Ticker(Probe):
    onTick = recorded("onTick")

from Probe import Probe
from recording import recorded


class Avatar(Probe):
    topSpeed = 10

    onEnteredAoI = recorded("onEnteredAoI")
    onLeftAoI = recorded("onLeftAoI")
    onLogout = recorded("onLogout")

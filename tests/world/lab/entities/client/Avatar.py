from Probe import Probe
from recording import recorded


class Avatar(Probe):
    pass


class PlayerAvatar(Avatar):
    onBecomePlayer = recorded("onBecomePlayer")
    onEnterSpace = recorded("onEnterSpace")
    onLeaveSpace = recorded("onLeaveSpace")

import KBEngine
from journal import noting


class Wolf(KBEngine.Entity, noting("onEnterWorld", "set_pace", "onLeaveWorld")):
    pass

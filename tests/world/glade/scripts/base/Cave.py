import KBEngine


class Cave(KBEngine.Space):
    pass

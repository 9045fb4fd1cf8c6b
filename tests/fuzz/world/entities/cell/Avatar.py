from Thing import Thing


class Avatar(Thing):
    pass

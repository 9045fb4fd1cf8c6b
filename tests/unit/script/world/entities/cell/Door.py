import cellwright
from shared import state

state.imports.append("Door")


class Door(cellwright.Entity):
    pass

import cellwright
from stock.StockEntity import Entity, StockEntity


class PathCorner(StockEntity):
    """A point on the path of a train or a monster."""

    wait: float
    speed: float
    pathtarget: str

    editor = {"size": ((-8, -8, -8), (8, 8, 8)), "flags": {1: "Teleport (Quake 2)"}}

    def nextCorner(self) -> Entity:
        return cornerNamed(self.target, self.spaceID)


def cornerNamed(name: str, space: int) -> Entity:
    corners = (each for each in cellwright.named(name, space) if isinstance(each, PathCorner))
    return next(corners, None)

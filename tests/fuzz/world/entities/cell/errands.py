"""What entities do across a border at x = 0, for members.c."""

import cellwright


class Parcel:
    def __init__(self, inside):
        self.inside = inside


def start():
    west, east = (cellwright.spawn("Thing", (x, 0, 5)) for x in (-8, 8))
    cellwright.spawn("Thing", (9, 0, -5), targetname="bell")
    cellwright.spawn("Thing", (-20, 0, 9)).velocity = (-200, 0, 0)
    cart = cellwright.spawn("Thing", (-4, 0, 8))
    cart.velocity = (20, 0, 0)
    cart.addTimer(0.2, 0.2, {"lap": 1})
    cart.addProximity(5)
    shared = [1.5, b"x"]
    cart.load = {"twice": (shared, shared), "set": {1}, "at": cart.position.copy(), "by": west.note}
    cart.parcel = Parcel(shared)
    cellwright.spawn("Thing", (-4, 1, 8)).boardVehicle(cart)
    for tick, errand in enumerate((change, share, send_player, leave), 2):
        cellwright.later(west, tick / 10, errand, west, east)


def change(west, east):
    west.small = 7
    west.tiles.append(4)
    west.yaw = 1
    east.keep(west.id, [], {"from": west}, "ash")
    cellwright.ask(east.weigh, west, Parcel(2), "é")
    cellwright.spawnTemporary("Thing", (-1, 0, 0))


def share(west, east):
    cellwright.globalData["price"] = [1, "gold"]
    cellwright.createSpace()
    if ann := cellwright.findPlayer("ann"):
        cellwright.channel("hall").join(ann)
        cellwright.channel("everyone").clients.hear({"news": 1})


def send_player(west, east):
    if ann := cellwright.findPlayer("ann"):
        ann.client.hear("go east")
        ann.position = (6, 0, 0)


def leave(west, east):
    east.destroy()

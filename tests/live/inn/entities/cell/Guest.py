import random

import cellwright
from stock.Player import Player


class Guest(Player):
    startingInventory = {"blaster": 1}

    async def fetch(self, label: str) -> str:
        """Stores a parcel, loads it again, unpacks it in a room of its own, and comes back."""
        parcel = cellwright.spawn("Parcel", self.position, label=label)
        await parcel.writeToDB()
        row = parcel.databaseID
        parcel.destroy()
        parcel = await cellwright.loadEntity("Parcel", row)
        with cellwright.transaction(self, parcel) as unpacking:
            self.pockets = {label: [1, 2.5, None]}
            self.pockets[label].append(parcel.label)
            parcel.label = ""
        await unpacking.confirmed
        cellwright.deleteFromDB(parcel)
        parcel.destroy()

        yard, room = self.spaceID, cellwright.createSpace()
        self.teleport(room, (0, 0, 0))
        await cellwright.sleep()
        self.teleport(yard, (random.uniform(-25, 25), 1, random.uniform(-25, 25)))
        cellwright.destroySpace(room)
        cellwright.spawn("Rocket", self.position, (0, 1, self.yaw), owner=self)
        self.otherClients.onGossip(label)
        return label

    def stumble(self, callerID: int) -> None:
        raise LookupError(f"{self.loginName} stumbled, as every guest does")

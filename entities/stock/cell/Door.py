import cellwright
from cellwright import Vector3
from cellwright.gameplay.calls import callHandler
from cellwright.gameplay.state import state
from stock.Slider import LOCK_COMMANDS, Slider
from stock.StockEntity import UNIT, Entity, isMonster, isPlayer
from stock.TouchField import addField

SECONDS_BETWEEN_MESSAGES = 2
TOGGLE_SECONDS = 1


@cellwright.onReal
def _use_key(player: Entity, door: Entity, key: str) -> None:
    if player.takeItem(key):
        door.startOpening(player)


class Door(Slider):
    """Slides open when someone nears it, or when it is used, shot or touched with its key."""

    key: str
    message: str

    editor = {"flags": {1: "Start open", 4: "Crusher (Quake: do not link)", 32: "Toggle"}}
    clockAttributes = ("_quietUntil", "_lastNeared", "_keyAskedUntil")
    boxMins = (-1.0, -0.75, -1.0)
    boxMaxs = (1.0, 1.75, 1.0)
    startSound, moveSound, stopSound = "door/start", "door/move", "door/stop"
    commands = {
        "Open": "startOpening",
        "Close": "startClosing",
        "Toggle": "toggle",
        **LOCK_COMMANDS,
    }
    notifications = {
        "opening": "OnOpen",
        "open": "OnOpened",
        "closing": "OnClose",
        "closed": "OnClosed",
    }

    def onSetUp(self) -> None:
        super().onSetUp()
        if state.deathmatch:
            self.speed *= self.gameRule("deathmatchSpeedUp")
        if self.hasFlag("goldKey") or self.hasFlag("silverKey"):
            self.key = "gold key" if self.hasFlag("goldKey") else "silver key"
        # Its message is for those who find it shut, so firing its targets must not show it.
        self.shutMessage, self.message = self.message, ""
        self._quietUntil = self._lastNeared = -1e9

    def findEnds(self) -> tuple[Vector3, Vector3]:
        near, far = super().findEnds()
        return (far, near) if self.hasFlag("startOpen") else (near, far)

    def staysOpen(self) -> bool:
        if self.hasFlag("toggle") or self.key or self.useMode == "toggle":
            return True
        return self.wait < 0 and self.gameRule("canStayOpen")

    def togglesOnUse(self) -> bool:
        return self.hasFlag("toggle") or super().togglesOnUse()

    def _linksByTouch(self) -> bool:
        is_free = not self.team and not self._isTeamed and not self.hasFlag("noLink")
        return is_free and self.gameRule("linksByTouch") and bool(self.keys)

    def _drawnBounds(self) -> tuple[Vector3, Vector3]:
        return self.drawnAt + self.physics.mins, self.drawnAt + self.physics.maxs

    def findTeam(self) -> list[Entity]:
        if not self._linksByTouch():
            return super().findTeam()
        found, ids = [self], {self.id}
        margin = Vector3(UNIT, UNIT, UNIT)
        for door in found:
            low, high = door.physics.absMins - margin, door.physics.absMaxs + margin
            for other in cellwright.entitiesInBox(low, high, self.spaceID):
                if isinstance(other, Door) and other.id not in ids and other._linksByTouch():
                    ids.add(other.id)
                    found.append(other)
        return found

    def onTeamReady(self) -> None:
        doors = [part for part in self.teamParts if isinstance(part, Door)]
        self.key = next((door.key for door in doors if door.key), "")
        if self.gameRule("arrivesTogether"):
            seconds = min(door.closedAt.distTo(door.openAt) / door.speed for door in doors)
            for door in doors if seconds > 0 else ():
                door.speed = door.closedAt.distTo(door.openAt) / seconds
        if not any(door.targetname or door.health or door.key or door.useMode for door in doors):
            corners = [corner for door in doors for corner in door._drawnBounds()]
            low = Vector3([min(corner[axis] for corner in corners) for axis in range(3)])
            high = Vector3([max(corner[axis] for corner in corners) for axis in range(3)])
            growth = self._fieldGrowth(high - low)
            addField(self, low - growth, high + growth, self.onNeared)

    def _fieldGrowth(self, size: Vector3) -> Vector3:
        growth = self.gameRule("fieldGrowth")
        if growth is None:
            thinnest = size.list().index(min(size))
            growth = [120 * (axis == thinnest) for axis in range(3)]
        return Vector3(growth) * UNIT

    @cellwright.onReal
    def onNeared(self, other: Entity) -> None:
        if not isPlayer(other) and (self.hasFlag("noMonsters") or not isMonster(other)):
            return
        is_new = cellwright.time() > self._lastNeared + max(TOGGLE_SECONDS, 2 * state.tick_seconds)
        self._lastNeared = cellwright.time()
        if not self.hasFlag("toggle"):
            self.startOpening(other)
        elif is_new:
            self.toggle(other)

    def _takeKey(self, player: Entity, key: str) -> bool:
        """A ghost's own cell takes it, and then opens the door."""
        if not hasattr(player, "takeItem"):
            return False
        if not player.isGhost:
            return bool(player.takeItem(key))
        has_key = key in getattr(player, "inventory", (key,))
        if has_key and cellwright.time() >= getattr(self, "_keyAskedUntil", 0):
            self._keyAskedUntil = cellwright.time() + SECONDS_BETWEEN_MESSAGES
            _use_key(player, self, key)
        return has_key

    def onTouch(self, other: Entity, contact: Entity = None) -> None:
        leader = self.leader()
        if self.phase != "closed" or not isPlayer(other) or not isinstance(leader, Door):
            return
        if leader.key and not leader.isLocked and self._takeKey(other, leader.key):
            if not other.isGhost:
                self.startOpening(other)
        elif cellwright.time() >= leader._quietUntil:
            leader._quietUntil = cellwright.time() + SECONDS_BETWEEN_MESSAGES
            message = self.shutMessage or leader.shutMessage
            if message or leader.key:
                callHandler(other, "onMessage", message or f"You need the {leader.key}")

    def onPhase(self, phase: str, activator: Entity = None) -> None:
        super().onPhase(phase, activator)
        firing_phase = "open" if self.gameRule("firesWhenOpen") else "opening"
        if phase == firing_phase and not self.isDestroyed:
            cellwright.useTargets(self, activator)

    def onBlocked(self, other: Entity) -> None:
        self.crush(other)
        if self.isDestroyed or self.hasFlag("crusher"):
            return
        if self.wait >= 0 or not self.gameRule("canStayOpen"):
            self.turnBack()

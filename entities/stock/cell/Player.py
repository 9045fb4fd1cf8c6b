import cellwright
from cellwright import Vector3
from cellwright.gameplay import use_key
from stock import weapons
from stock.Actor import Actor
from stock.PlayerStart import chooseStart
from stock.StockEntity import Entity

CHECK_SECONDS = 0.2
# A shot that the network has brought this much too early still counts.
FIRE_SLACK = 0.1
LAVA_PER_SECOND, SLIME_PER_SECOND = 50, 10
ARMOUR_SHARE = 0.6
QUAD_SCALE = 4
UNSTOPPABLE = ("telefrag", "void", "unprotected hurt")


class Player(Actor):
    """A player with health, an inventory, weapons, death and respawn."""

    armour: int
    inventory: dict[str, int]
    weapon: str
    hint: str
    frags: int
    powerUps: dict[str, float]

    clockAttributes = ("_nextShot", "powerUps")
    playsGame = True
    respawnSeconds: float = 2
    startingInventory = {"blaster": 1}

    def onSetUp(self) -> None:
        super().onSetUp()
        self._nextShot = 0.0
        self._respawnCall = 0
        self.standUp(cellwright.MASK_PLAYER)
        if self.health <= 0:
            self.health = self.maxHealth
        if not self.inventory:
            self._equip()
        level = cellwright.levelOf(self.spaceID)
        entrance = level.start[0] if level and level.start else (0, 0, 0)
        if self.client is not None and self.position.distTo(entrance) < 1e-3:
            self._goToStart()
        cellwright.later(self, CHECK_SECONDS, self._checkSurroundings)

    def _equip(self) -> None:
        self.inventory = dict(self.startingInventory)
        self._drawBestWeapon()

    def _goToStart(self) -> None:
        position, yaw = chooseStart(self)
        self.velocity = (0, 0, 0)
        self.teleport(None, position, (0, 0, yaw))

    def giveItem(self, name: str, count: int = 1, most: int | None = None) -> bool:
        """Returns whether it had room for any."""
        had = self.inventory.get(name, 0)
        if most is not None and had >= most:
            return False
        self.inventory[name] = had + count if most is None else min(had + count, most)
        return True

    def takeItem(self, name: str, count: int = 1) -> bool:
        """Takes all of them or none."""
        left = self.inventory.get(name, 0) - count
        if left > 0:
            self.inventory[name] = left
        elif left == 0:
            self.inventory.pop(name, None)
        return left >= 0

    def hasPowerUp(self, name: str) -> bool:
        return bool(self.powerUps.get(name, 0) > cellwright.time())

    def onMessage(self, text: str) -> None:
        if self.client is not None:
            self.client.onMessage(text)

    def _canFire(self, name: str) -> bool:
        gun = weapons.GUNS.get(name)
        return bool(gun and name in self.inventory and self.inventory.get(gun.ammo, 0) >= gun.cost)

    def _drawBestWeapon(self) -> None:
        self.weapon = next(filter(self._canFire, reversed(weapons.GUNS)), "")

    def selectWeapon(self, callerID: int, name: str) -> None:
        if name in weapons.GUNS and name in self.inventory:
            self.weapon = name

    def fire(self, callerID: int = 0) -> None:
        """Along its direction."""
        now = cellwright.time()
        if self.health <= 0 or now < self._nextShot - FIRE_SLACK - 1e-6:
            return
        if not self._canFire(self.weapon):
            self._drawBestWeapon()
            return
        name, gun = self.weapon, weapons.GUNS[self.weapon]
        self._nextShot = max(now, self._nextShot) + gun.interval
        self.takeItem(gun.ammo, gun.cost)
        self.playSound(f"weapon/{name}")
        scale = QUAD_SCALE if self.hasPowerUp("quad") else 1
        weapons.shoot(self, name, use_key.eye(self), cellwright.forward(self), scale)

    def pressUse(self, callerID: int = 0) -> None:
        if self.health > 0:
            cellwright.beginUse(self)

    def releaseUse(self, callerID: int = 0) -> None:
        cellwright.endUse(self)

    def _checkSurroundings(self) -> None:
        cellwright.later(self, CHECK_SECONDS, self._checkSurroundings)
        target = cellwright.findUseTarget(self) if self.health > 0 else None
        self.hint = "" if target is None else str(target.useHint or "Use")
        physics = self.physics
        if target is not use_key.heldUseTarget(self):
            cellwright.endUse(self)
        if self.isDestroyed or self.health <= 0:
            return
        if physics.waterContents & (cellwright.CONTENTS_LAVA | cellwright.CONTENTS_SLIME):
            is_lava = physics.waterContents & cellwright.CONTENTS_LAVA
            rate = (LAVA_PER_SECOND if is_lava else SLIME_PER_SECOND) * physics.waterLevel
            means = "lava" if is_lava else "slime"
            cellwright.damage(self, rate * CHECK_SECONDS, meansOfDeath=means)
        elif self.hasLeftTheLevel():
            cellwright.damage(self, self.health, meansOfDeath="void")

    def absorbDamage(self, amount: float, attacker: Entity = None, meansOfDeath: str = "") -> float:
        """Returns what gets through."""
        if meansOfDeath in UNSTOPPABLE:
            return amount
        if self.hasPowerUp("invulnerability"):
            return 0
        saved = min(self.armour, round(amount * ARMOUR_SHARE))
        self.armour -= saved
        return amount - saved

    def onPain(
        self,
        attacker: Entity = None,
        damage: float = 0,
        kick: float = 0,
        point: Vector3 | None = None,
        meansOfDeath: str = "",
    ) -> None:
        self.playEvent("pain", min(round(damage), 1_000_000))

    def onDie(
        self,
        inflictor: Entity = None,
        attacker: Entity = None,
        damage: float = 0,
        point: Vector3 | None = None,
        meansOfDeath: str = "",
    ) -> None:
        if attacker is not self and isinstance(attacker, Player):
            attacker.addFrag()
        self.lieDown()
        # So that its client cannot walk it about.
        self.physics.moveType = "toss" if cellwright.gravity(self.spaceID) else "none"
        self.playEvent("death")
        self._respawnCall = cellwright.later(self, self.respawnSeconds, self.respawn)
        self.onCorpseHit()
        cellwright.endUse(self)

    @cellwright.onReal
    def addFrag(self) -> None:
        self.frags += 1

    def gib(self) -> None:
        super().gib()
        self.playEvent("gib")

    @cellwright.onReal
    def respawn(self) -> None:
        cellwright.cancelLater(self._respawnCall)
        self.health, self.armour, self.powerUps = self.maxHealth, 0, {}
        self.takeDamage = True
        self._equip()
        self.standUp(cellwright.MASK_PLAYER)
        self.playEvent("respawn")
        self._goToStart()

    def onLogout(self) -> None:
        cellwright.endUse(self)

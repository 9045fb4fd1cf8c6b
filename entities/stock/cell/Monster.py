import random
from collections.abc import Callable
from math import pi

import cellwright
from cellwright import Vector3
from cellwright.gameplay import use_key
from cellwright.gameplay.calls import handles
from stock.Actor import Actor
from stock.PathCorner import cornerNamed
from stock.StockEntity import UNIT, Entity, isAlive, isPlayer

IDLE_SECONDS = 0.5
CHASE_SECONDS = 0.3
PAIN_SECONDS = 0.3
SECONDS_BETWEEN_PAINS = 2
FORGETTING_SECONDS = 10
AMBUSH_RANGE = 4


class Monster(Actor):
    """Stands or patrols, notices a player, chases, and strikes from close by.

    Each state is a method that `setThink` runs, so a monster sleeps when no player is near. A
    subclass with an `onThink` does its own thinking instead, unless that calls `super()`.
    """

    activity: str
    enemy: Entity
    nextThink: float | None

    editor = {
        "size": ((-16, -16, -24), (16, 16, 32)),
        "color": (255, 0, 0),
        "flags": {1: "Ambush"},
        "hidden": ("activity", "enemy", "loopSound", "renderFlags"),
    }
    clockAttributes = ("_nextAttack", "_nextPain", "_lastSeenTime")
    huntsPlayers = True
    corpseSeconds: float = 30
    # Metres and seconds.
    sightRange: float = 1000 * UNIT
    attackRange: float = 2
    attackSeconds: float = 1
    walkSpeed: float = 1.5
    runSpeed: float = 4
    meleeDamage: float = 10

    def onSetUp(self) -> None:
        super().onSetUp()
        self.health = self.health or self.maxHealth
        self.maxHealth = max(self.maxHealth, self.health)
        self.model = self.model or self.className.lower()
        self.standUp(cellwright.MASK_MONSTER)
        self.physics.avoidsLedges = True
        self._corner: Entity = None
        self._nextAttack = self._nextPain = self._lastSeenTime = 0.0
        self._lastSeenAt = self.position.copy()
        # At a random time, so that a crowd does not all think on one tick.
        self._schedulesThinks = not self.nextThink
        self._become(self.stand, random.uniform(0, IDLE_SECONDS))
        self._schedulesThinks = False

    def onLevelReady(self) -> None:
        self._corner = cornerNamed(self.target, self.spaceID)

    def _become(self, state: Callable[[], None], delay: float) -> None:
        if not handles(self, "onThink"):
            cellwright.setThink(self, state, delay)
            return
        self._nextState = state.__name__
        if self._schedulesThinks:
            self.nextThink = cellwright.time() + delay

    def thinkAsStock(self) -> None:
        self._schedulesThinks = True
        if self.health > 0:
            getattr(self, self._nextState)()

    def canSee(self, other: Entity) -> bool:
        return not cellwright.trace(use_key.eye(self), use_key.eye(other), ignore=self).hit

    def notices(self, player: Entity) -> bool:
        if not isAlive(player):
            return False
        if self.hasFlag("ambush"):
            way = player.position - self.position
            if way.length > AMBUSH_RANGE and way.dot(cellwright.forward(self)) < 0:
                return False
        return self.canSee(player)

    @cellwright.onReal
    def hunt(self, enemy: Entity) -> None:
        """Makes that its enemy."""
        if self.enemy is None:
            self.playSound("monster/sight")
            self._nextAttack = cellwright.time() + self.attackSeconds / 2
        self.enemy = enemy
        self._lastSeenAt, self._lastSeenTime = enemy.position.copy(), cellwright.time()
        self.activity = "chase"
        self._become(self.chase, 0)

    def stand(self) -> None:
        self._become(self.stand, IDLE_SECONDS)
        player = self.nearestPlayer(self.sightRange, self.notices)
        if player is not None:
            self.hunt(player)
        elif self.hasLeftTheLevel():
            self.destroy()
        elif self._corner is not None:
            self._patrol()

    def _patrol(self) -> None:
        corner, wait = self._corner, 0
        if corner.isDestroyed:
            self._corner = None
        elif self.position.flatDistTo(corner.position) <= self.walkSpeed * IDLE_SECONDS:
            wait = corner.wait
            self._corner = None if wait < 0 else corner.nextCorner()
        if self._corner is None or wait:
            self._halt("stand")
            self._become(self.stand, max(wait, IDLE_SECONDS))
        else:
            self.activity = "patrol"
            self._headFor(self._corner.position, self.walkSpeed)

    def _halt(self, activity: str) -> None:
        self.activity = activity
        cellwright.move(self, 0, 0)

    def _headFor(self, point: Vector3, speed: float) -> None:
        yaw = (point - self.position).yaw
        cellwright.look(self, yaw)
        wished = self.physics.wishVelocity.length
        if self.velocity.length < wished / 4:
            yaw += random.choice((-1, 1)) * random.uniform(pi / 3, 2 * pi / 3)  # it is stuck
        cellwright.move(self, yaw, speed)

    def chase(self) -> None:
        enemy, now = self.enemy, cellwright.time()
        is_there = isAlive(enemy) and enemy.spaceID == self.spaceID
        if not is_there or now > self._lastSeenTime + FORGETTING_SECONDS:
            self.enemy = None
            self._halt("stand")
            self.stand()
            return
        self._become(self.chase, CHASE_SECONDS)
        way = enemy.position - self.position
        is_seen = way.length <= 2 * self.sightRange and self.canSee(enemy)
        if is_seen:
            self._lastSeenAt, self._lastSeenTime = enemy.position.copy(), now
        if is_seen and way.length <= self.attackRange and now >= self._nextAttack:
            self._nextAttack = now + self.attackSeconds
            self._halt("attack")
            cellwright.look(self, way.yaw)
            self.attack(enemy)
        elif is_seen and way.length <= min(self.attackRange, 3) * 0.8:
            self._halt("chase")
        else:
            self.activity = "chase"
            self._headFor(self._lastSeenAt, self.runSpeed)

    def aimAt(self, enemy: Entity) -> tuple[Vector3, Vector3]:
        """Where a shot starts, and its unit direction."""
        start = use_key.eye(self)
        aim = enemy.position - start
        aim.normalise()
        return start, aim

    def attack(self, enemy: Entity) -> None:
        self.playSound("monster/melee")
        cellwright.damage(enemy, self.meleeDamage, self, meansOfDeath="melee")

    def onUse(
        self, other: Entity = None, activator: Entity = None, useType: int = 0, value: int = 0
    ) -> None:
        if self.health > 0 and self.enemy is None and isPlayer(activator):
            self.hunt(activator)

    def onPain(
        self,
        attacker: Entity = None,
        damage: float = 0,
        kick: float = 0,
        point: Vector3 | None = None,
        meansOfDeath: str = "",
    ) -> None:
        if isAlive(attacker) and attacker.takeDamage and type(attacker) is not type(self):
            if attacker is not self.enemy:
                self.hunt(attacker)
        if cellwright.time() >= self._nextPain:
            self._nextPain = cellwright.time() + SECONDS_BETWEEN_PAINS
            self._halt("pain")
            self.playSound("monster/pain")
            self._become(self.chase, PAIN_SECONDS)

    def onDie(
        self,
        inflictor: Entity = None,
        attacker: Entity = None,
        damage: float = 0,
        point: Vector3 | None = None,
        meansOfDeath: str = "",
    ) -> None:
        self.activity, self.enemy = "dead", None
        cellwright.setThink(self, None)
        self.lieDown()
        self.playSound("monster/death")
        cellwright.later(self, self.corpseSeconds, self.destroy)
        cellwright.useTargets(self, attacker)
        if not self.isDestroyed:
            self.onCorpseHit()

    def gib(self) -> None:
        super().gib()
        self.destroy()

# scripting.md
class Entity(_ServerEntity, _Declared, _Scripted):
    """The base of a cell script's class. It also has its type's cell properties."""
    @property
    def spaceID(self) -> int:
        """The space that it is in."""
    def destroy(self) -> None:
        """Runs `onDestroy`, and ends it at once."""
    @_callback
    def onSpawn(self) -> None:
        """It is new, or has been loaded. Its properties are set, and `__init__` has run."""
    nextThink: float | None
    """The time at which `onThink` runs, once. `None` cancels."""
    @_callback
    def onThink(self) -> None:
        """`nextThink` has come."""
    @_callback
    def onTick(self, dt: float) -> None:
        """Runs every tick."""
    alwaysActive: bool
    """Whether it thinks and moves even far from every player."""
    def cancel(self, id: int, /) -> bool:
        """Ends a timer, a trap or a journey, and returns whether there was one."""
    def cancelController(self, id: int, /) -> bool:
        """The same as `cancel`."""
    position: _Field[Vector3, _Point]
    """In metres. Clients glide to one that is assigned."""
    direction: _Field[Vector3, _Point]
    """Roll, pitch and yaw, in radians."""
    roll: float
    """`direction[0]`."""
    pitch: float
    """`direction[1]`."""
    yaw: float
    """`direction[2]`. 0 faces +Z."""
    velocity: _Field[Vector3, _Point]
    """In metres a second."""
    acceleration: _Field[Vector3, _Point]
    """In m/s², beside any gravity."""
    angularVelocity: _Field[Vector3, _Point]
    """Radians a second of roll, pitch and yaw."""
    topSpeed: float
    """The limit on a player's own moves."""
    topSpeedY: float
    """The limit on their vertical part. 0 is none."""
    def moveToPoint(
        self, point: _Point, speed: float, stopDistance: float = 0, userData: object = 0,
        face: bool = True, vertical: bool = True,
    ) -> int:
        """Starts a journey in a straight line, and returns its id."""
    def moveToEntity(
        self, entity: Entity | int, speed: float, stopDistance: float = 0, userData: object = 0,
        face: bool = True, vertical: bool = True, offset: _Point | None = None,
    ) -> int:
        """The same, following an entity."""
    @_callback
    def onMove(self, id: int, userData: Any) -> None:
        """It has arrived."""
    @_callback
    def onMoveFailure(self, id: int, userData: Any) -> None:
        """The entity that it followed is destroyed, or has left the space."""
    def teleport(
        self, nearbyEntity: Entity | Mailbox | int | None, position: _Point,
        direction: _Point | None = None,
    ) -> None:
        """Jumps into the space of an entity, to a space by id, or with `None` within its own."""
    def entitiesInRange(
        self, radius: float, type: str | None = None, position: _Point | None = None
    ) -> list[Entity]:
        """The others within a circle on the XZ plane. `type` includes its descendants."""
    def addProximity(self, range: float, height: float = 0, userData: object = 0) -> int:
        """Adds a trap around it, and returns its id."""
    @_callback
    def onEnterTrap(
        self, entity: Entity, range: float, height: float, id: int, userData: Any
    ) -> None:
        """An entity has come into a trap. A shorter handler is not given `height`."""
    @_callback
    def onLeaveTrap(
        self, entity: Entity, range: float, height: float, id: int, userData: Any
    ) -> None:
        """It has left, or is about to be destroyed."""
    def boardVehicle(self, entity: Entity | int, /) -> None:
        """From now on it moves, turns and teleports with that entity."""
    def alightVehicle(self) -> None:
        """Gets off."""
    @property
    def vehicle(self) -> Entity | None:
        """What it rides on."""
    localPosition: _Field[Vector3, _Point]
    """Its position relative to its vehicle."""
    client: _AnyClient | Any
    """Calls its own client's methods. `None` unless it is a player."""
    ownClient: _AnyClient | Any
    """The same as `client`."""
    allClients: _AnyClient
    """Calls every client that sees it."""
    otherClients: _AnyClient
    """The same, without its own."""
    def clientEntity(self, id: int, /) -> _AnyClient:
        """Calls another entity's methods on this player's client alone."""
    @property
    def loginName(self) -> str | Any:
        """A player's name, or `None`."""
    def disconnect(self, reason: str = ...) -> None:
        """Drops its client, which is told the reason."""
    @_callback
    def onLogout(self) -> None:
        """Its client has gone."""
    # base.md
    base: _AnyBase | Any
    """The mailbox of its base part, or `None`."""
    @_callback
    def onGetWitness(self) -> None:
        """It has gained a client."""
    @_callback
    def onLoseWitness(self) -> None:
        """Its client has been given to another entity."""
    # visibility.md
    def setAoIRadius(self, radius: float, margin: float = ...) -> None:
        """Sets how far a player sees."""
    def getAoIRadius(self) -> float:
        """How far it sees."""
    def entitiesInAoI(self) -> list[Entity]:
        """What it sees now."""
    def addToManualAoI(self, entity: Entity, /) -> None:
        """Shows that entity to this player at any distance."""
    def removeFromManualAoI(self, entity: Entity, /) -> None:
        """Undoes that."""
    def hideFrom(self, player: Entity, /) -> None:
        """Hides this entity from that player."""
    def revealTo(self, player: Entity, /) -> None:
        """Undoes that."""
    appealRadius: float
    """Players within this distance see it, whatever their own radius."""
    alwaysRelevant: bool
    """Whether every player in its space sees it."""
    layers: int
    """A mask of 32 bits. A player sees it only if `visibleLayers` shares one."""
    visibleLayers: int
    """The layers that a player sees."""
    @property
    def isWitnessed(self) -> bool:
        """Whether any client but its own sees it."""
    @_callback
    def onWitnessed(self, isWitnessed: bool) -> None:
        """It has gained its first watcher, or lost its last."""
    @_callback
    def onEnteredAoI(self, entity: Entity) -> None:
        """On a player: an entity has come into view."""
    @_callback
    def onLeftAoI(self, entity: Entity) -> None:
        """It has left the view, and may be destroyed."""
    # physics.md
    @property
    def physics(self) -> Physics:
        """Its body."""
    def nearestPlayer(
        self, radius: float = ..., where: Callable[[Entity], object] | None = None
    ) -> Entity | None:
        """The nearest other linked player for which `where(player)` is true."""
    @_callback
    def onTouch(self, other: Entity, contact: Contact | None) -> None:
        """It has hit something or been hit; or, on a trigger, a box is in it."""
    @_callback
    def onBlocked(self, other: Entity) -> None:
        """On a pusher: a solid cannot get out of its way."""
    @_callback
    def onReached(self) -> None:
        """On a pusher: `physics.moveTo` has arrived."""
    # gameplay.md
    def look(self, yaw: float) -> None:
        """Turns it."""
    def forward(self) -> Vector3:
        """The unit vector along which it faces."""
    def move(self, yaw: float, speed: float) -> None:
        """Sets its level velocity, or a walker's wish."""
    def setModel(self, name: str) -> None:
        """Sets `model`. `"*3"` also gives it that brush model."""
    def setThink(self, method: Callable[[], object] | str | None, delay: float = 0) -> None:
        """Its next think runs this, in place of `onThink`. `None` cancels."""
    def later(self, delay: float, function: Callable[..., object], *arguments: object) -> int:
        """Calls it on a later tick, unless the entity is destroyed first. Returns an id."""
    @_callback
    def onSetUp(self) -> None:
        """Runs between `__init__` and `onSpawn`. Stock classes start here."""
    targetname: str
    """The name by which others target it."""
    target: str
    """The `targetname` of those that it uses."""
    killtarget: str
    """The `targetname` of those that it destroys."""
    delay: float
    """The seconds before its targets are used, or a signal reaches it."""
    message: str
    """What `useTargets` tells the activator."""
    def useTargets(
        self, activator: Entity | None = None, useType: int = USE_TOGGLE, value: int = 0
    ) -> None:
        """After `delay`: shows `message`, destroys `killtarget`, and uses `target`."""
    def use(
        self, other: Entity | None = None, activator: Entity | None = None,
        useType: int = USE_TOGGLE, value: int = 0,
    ) -> None:
        """Runs its `onUse`."""
    @_callback
    def onUse(self, other: Entity, activator: Entity, useType: int, value: int) -> None:
        """`other` has used it, in a chain that `activator` began."""
    @_callback
    def onMessage(self, text: str) -> None:
        """On an activator: the `message` of what it set off."""
    def sendSignal(
        self, to: Entity | str, name: str, /, activator: Entity | None = None, **arguments: object
    ) -> None:
        """Sends it to an entity, or to each with that `targetname`."""
    @_callback
    def onSignal(
        self, name: str, arguments: dict[str, Any], sender: Entity, activator: Entity
    ) -> None:
        """A signal has come."""
    useMode: str | None
    """`"press"`, `"toggle"` or `"hold"`, if a player's use key can work it."""
    useHint: str
    """The text to show a player who could use it."""
    def findUseTarget(self) -> Entity | None:
        """The use-target that it looks at, or else the nearest in front of it."""
    def beginUse(self) -> Entity | None:
        """Its use key goes down. Returns what that worked."""
    def endUse(self) -> None:
        """Its use key comes up."""
    takeDamage: bool
    """Whether it can be hurt. Until it is set, whether it has a `health`."""
    maxHealth: int
    """What items heal it to; 100 at first."""
    mass: float
    """How little damage throws it; 200 at first."""
    def damage(
        self, amount: float, attacker: Entity | None = None, inflictor: Entity | None = None, *,
        direction: _Point | None = None, point: _Point | None = None, kick: float | None = None,
        meansOfDeath: str = "",
    ) -> float:
        """Hurts it, and returns the health that it lost."""
    def radiusDamage(
        self, amount: float, radius: float, attacker: Entity | None = None, *,
        ignore: Entity | None = None, position: _Point | None = None, meansOfDeath: str = "splash",
    ) -> list[Entity]:
        """Hurts those around it, less with distance, and returns them."""
    @_callback
    def absorbDamage(self, amount: float, attacker: Entity | None, meansOfDeath: str) -> float:
        """Returns how much gets through."""
    @_callback
    def onPain(
        self, attacker: Entity | None, damage: float, kick: float, point: Vector3, meansOfDeath: str
    ) -> None:
        """It is hurt, and has health left."""
    @_callback
    def onDie(
        self, inflictor: Entity | None, attacker: Entity | None, damage: float, point: Vector3,
        meansOfDeath: str,
    ) -> None:
        """It has none left."""
    @_callback
    def onCorpseHit(
        self, attacker: Entity | None, damage: float, point: Vector3, meansOfDeath: str
    ) -> None:
        """It is hurt when already dead."""
    # worlds.md
    classname: str
    """What the level, or `spawn`, called it."""
    keys: dict[str, str]
    """The level's keys for it, as raw text."""
    spawnflags: int
    """The level's flags for it."""
    placedDirection: _Field[Vector3, _Point]
    """Its angles in the level, even if it is made of brushes."""
    @_callback
    def onLevelReady(self) -> None:
        """All of its level has spawned."""
    # inspector.md
    @_callback
    def onDebugDraw(self) -> None:
        """It is chosen in the inspector, and may draw with `cellwright.debug`."""
    # cluster.md
    @property
    def isGhost(self) -> bool:
        """Whether another cell owns it."""
    def isReal(self) -> bool:
        """Whether this cell owns it."""
    @property
    def isInReach(self) -> bool:
        """Whether this cell has it or a ghost of it, so that it can be read."""
    @_callback
    def onEnteredCell(self) -> None:
        """It has been handed over to this cell."""
    # saves.md
    @_callback
    def onRestore(self) -> None:
        """It has been loaded from a save, with all of its space."""

# scripting.md
class _Main(_ServerMain):
    """What `entities/cell/main.py` may define."""
    def onStart(self, space: int) -> None:
        """Before the first tick, with the default space's id."""
    def onCellStart(self) -> None:
        """On each cell of a cluster, before its first tick. `onStart` runs on only one."""

@_by_type
def spawn(
    type: str, position: _Point, direction: _Point = (0, 0, 0), space: int | None = None,
    **properties: Any,
) -> Entity:
    """Makes an entity. Keywords set its properties, and attributes such as `velocity`."""
def createEntity(
    type: str, spaceID: int, position: _Point, direction: _Point,
    params: Mapping[str, object] | None = None,
) -> Entity:
    """BigWorld's form of `spawn`."""
def find(**keys: object) -> list[Entity]:
    """The entities whose attributes equal these. `type` matches the type's name."""
def setSpaceData(space: int, key: str, value: str | None, /) -> None:
    """Sets a text that the space's clients are sent. `None` removes it."""
def spaceData(space: int, /) -> dict[str, str]:
    """A copy of those texts."""
def why(watcher: Entity, entity: Entity) -> str:
    """One sentence on why a player does or does not see an entity."""

# cluster.md
class GhostError(RuntimeError):
    """Only the cell that owns the entity can do that."""
def onReal(function: _Function) -> _Function:
    """Marks a method to run on the cell that owns its entity. On a ghost it gives no result."""
def ask(method: Callable[..., object], /, *arguments: object, **keywords: object) -> Future:
    """Gives what an entity's method returns, whichever cell owns the entity."""

# cluster-failures.md
async def gather(*entities: Entity) -> bool:
    """Brings entities onto this cell for a transaction. Gives whether they have all come."""

# visual-entities.md
def spawnTemporary(
    type: str, position: _Point, direction: _Point = (0, 0, 0), space: int | None = None,
    **properties: object,
) -> None:
    """Shows a one-off effect to the clients in range."""

# worlds.md
class _Level:
    """What `levelOf` gives."""
    name: str
    """Its path, as the world wrote it."""
    format: str
    """`"map"`, `"ent"`, `"bsp"`, `"tmx"` or `"tmj"`."""
    game: str
    """`"quake"`, `"quake2"` or `"quake3"`."""
    unitsPerMetre: float
    """The setting `units_per_metre`."""
    skill: int
    """The setting `skill`."""
    deathmatch: bool
    """The setting `deathmatch`."""
    mins: Vector3
    """The low corner of its geometry."""
    maxs: Vector3
    """The high corner."""
    start: tuple[Vector3, Vector3]
    """The position and direction at which players appear."""
    placed: int
    """How many entities it has."""
    spawned: int
    """How many of those are the server's."""
    clientOnly: int
    """How many are the clients'."""
    filtered: int
    """How many are left out at this skill and mode."""
    unknown: dict[str, int]
    """How many there are of each classname that means no type."""

def createSpace(level: str | None = None) -> int:
    """Makes a space, spawns the level's entities in it, and returns its id."""
def destroySpace(id: int, /) -> None:
    """Destroys its entities, and takes its players to the default space."""
def levelOf(space: int | None = None) -> _Level | None:
    """The space's level."""

# saves.md
class SaveError(RuntimeError):
    """A space could not be saved or loaded."""
def saveSpace(name: str, space: int | None = None, callback: _Callback = None) -> Future:
    """Saves a space as this tick ends. The result is `True`, once that is durable."""
def loadSpace(name: str, space: int | None = None, callback: _Callback = None) -> Future:
    """Loads a save into a space, or with 0 into a new one. The result is its id."""
def listSaves(callback: _Callback = None) -> Future:
    """The result is the saves' names, in order."""
def deleteSave(name: str, callback: _Callback = None) -> Future:
    """The result is `True`, once it is gone."""

# physics.md
class Physics:
    """An entity's body. It costs nothing until it is written to."""
    solid: str
    """`"none"`, `"trigger"`, `"box"` or `"brush"`."""
    moveType: str
    """`"noclip"`, `"none"`, `"fly"`, `"missile"`, `"toss"`, `"bounce"`, `"walk"` or `"push"`."""
    mins: _Field[Vector3, _Point]
    """Its box's low corner, relative to its position."""
    maxs: _Field[Vector3, _Point]
    """The high corner."""
    @property
    def absMins(self) -> Vector3:
        """The low corner in the world."""
    @property
    def absMaxs(self) -> Vector3:
        """The high corner in the world."""
    brushModel: int | None
    """An index in its level's models. Setting it sets the box."""
    contents: int
    """What it is, in `CONTENTS_` bits."""
    clipMask: int
    """What stops it."""
    owner: Entity | None
    """An entity that it passes through."""
    linked: bool
    """While false, nothing touches it, and only its own client sees it."""
    gravity: float
    """Scales its space's gravity."""
    bounce: float
    """From 1, for no rebound, to 2."""
    wishVelocity: _Field[Vector3, _Point]
    """What a walker tries to move at."""
    avoidsLedges: bool
    """Whether a walker stops at a drop."""
    def jump(self, speed: float) -> None:
        """A walker leaves the ground on the next tick."""
    def stop(self) -> None:
        """Ends any velocity, wish and journey."""
    def moveTo(self, point: _Point, speed: float) -> None:
        """A pusher travels there, and then gets `onReached`."""
    team: Entity | None
    """A pusher's leader. A team moves as one."""
    angularVelocity: _Field[Vector3, _Point]
    """The entity's own."""
    @property
    def onGround(self) -> bool:
        """Whether it stands."""
    @property
    def groundEntity(self) -> Entity | None:
        """What it stands on, unless that is the level."""
    @property
    def waterLevel(self) -> int:
        """0 if dry, 1 to the feet, 2 to the waist, 3 over the eyes."""
    @property
    def waterContents(self) -> int:
        """The liquid that it is in."""
    @property
    def isMoving(self) -> bool:
        """Whether it is on the move."""
    @property
    def world(self) -> Entity | None:
        """The entity that stands for its space's level in touches."""
    # prediction.md
    @property
    def isDriven(self) -> bool:
        """Whether its client's inputs move it."""
    launchVelocity: _Field[Vector3, _Point | None]
    """On a trigger: the velocity that it gives to driven players."""

# physics.md
class Trace(tuple[Any, ...]):
    """What `trace` gives."""
    hit: bool
    """Whether anything was in the way."""
    fraction: float
    """How much of the way was free."""
    position: Vector3
    """Where it stopped."""
    normal: Vector3
    """Of the surface that it hit."""
    entity: Entity | None
    """What it hit, unless that is the level."""
    startSolid: bool
    """Whether it began in a solid."""
    isSky: bool
    """Whether it hit the sky."""
    contents: int
    """Of what it hit."""

class Contact(tuple[Any, ...]):
    """What `onTouch` gets."""
    point: Vector3
    """Where they met."""
    normal: Vector3
    """Towards the hearer."""
    isSky: bool
    """Whether it hit the sky."""

def trace(
    start: _Point, end: _Point, mins: _Point = (0, 0, 0), maxs: _Point = (0, 0, 0),
    ignore: Entity | None = None, mask: int = MASK_SOLID, space: int | None = None,
) -> Trace:
    """Sweeps a point or a box until it hits something."""
def pointContents(point: _Point, space: int | None = None) -> int:
    """The contents of the level and the solids there."""
def entitiesInBox(mins: _Point, maxs: _Point, space: int | None = None) -> list[Entity]:
    """The linked entities whose boxes meet this one."""
def gravity(space: int | None = None) -> float:
    """In m/s², downwards."""
def setGravity(space: int, g: float, /) -> None:
    """Sets it."""
def setWorldEntity(space: int, entity: Entity | None, /) -> None:
    """Chooses the entity that stands for the level in touches."""
CONTENTS_SOLID: int
"""Walls and floors."""
CONTENTS_BODY: int
"""An entity's box."""
CONTENTS_CORPSE: int
"""A body that stops only shots."""
CONTENTS_WATER: int
"""Water."""
CONTENTS_SLIME: int
"""Slime."""
CONTENTS_LAVA: int
"""Lava."""
CONTENTS_PLAYER_CLIP: int
"""Stops only players."""
CONTENTS_MONSTER_CLIP: int
"""Stops only monsters."""
MASK_SOLID: int
"""Solids."""
MASK_PLAYER: int
"""Solids, bodies and player clips."""
MASK_MONSTER: int
"""Solids, bodies and monster clips."""
MASK_SHOT: int
"""Solids, bodies and corpses."""
MASK_WATER: int
"""Water, slime and lava."""

# prediction.md
class rewound(AbstractContextManager[Any]):
    """For `with`: traces find entities where that player saw them. It gives the seconds."""
    def __init__(self, player: Entity) -> None: ...
    def __enter__(self) -> float: ...
    def __exit__(self, *exception: object) -> None: ...

# gameplay.md
USE_OFF: int
"""A use that switches off."""
USE_ON: int
"""A use that switches on."""
USE_TOGGLE: int
"""A use that flips."""
USE_SET: int
"""A use that sets its value."""
def switched(is_on: bool, useType: int, value: int = 0) -> bool:
    """What a use leaves a switch at."""
def named(name: str, space: int | None = None) -> list[Entity]:
    """The entities with this `targetname`, in any case."""
def cancelLater(alarm: int) -> bool:
    """Cancels a call of `later`, and returns whether it was still waiting."""
def later(
    entity: Entity | None, delay: float, function: Callable[..., object], *arguments: object
) -> int:
    """`Entity.later`, for a type whose own member has that name. `None` is no entity."""
look = Entity.look
"""`Entity.look`, with the entity first."""
forward = Entity.forward
"""`Entity.forward`, with the entity first."""
move = Entity.move
"""`Entity.move`, with the entity first."""
setModel = Entity.setModel
"""`Entity.setModel`, with the entity first."""
setThink = Entity.setThink
"""`Entity.setThink`, with the entity first."""
use = Entity.use
"""`Entity.use`, with the entity first."""
useTargets = Entity.useTargets
"""`Entity.useTargets`, with the entity first."""
sendSignal = Entity.sendSignal
"""`Entity.sendSignal`, with the entity first."""
findUseTarget = Entity.findUseTarget
"""`Entity.findUseTarget`, with the entity first."""
beginUse = Entity.beginUse
"""`Entity.beginUse`, with the entity first."""
endUse = Entity.endUse
"""`Entity.endUse`, with the entity first."""
damage = Entity.damage
"""`Entity.damage`, with the entity first."""
radiusDamage = Entity.radiusDamage
"""`Entity.radiusDamage`, with the entity first."""

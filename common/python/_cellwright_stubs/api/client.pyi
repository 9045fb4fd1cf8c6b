# client-scripts.md
class Entity(_Declared, _Scripted):
    """The base of a client script's class. It also has the properties that clients see."""
    @property
    def id(self) -> int:
        """Negative if it is client-only."""
    @property
    def className(self) -> str:
        """Its type's name."""
    @property
    def spaceID(self) -> int:
        """Its space, or 0 for a player with no cell part."""
    @property
    def inWorld(self) -> bool:
        """Whether it has entered, and not left."""
    @property
    def isDestroyed(self) -> bool:
        """Once true, its properties and position raise `DestroyedError`."""
    @property
    def isClientOnly(self) -> bool:
        """Whether this client made it."""
    @property
    def isPlayer(self) -> bool:
        """Whether it is this client's own."""
    position: _Field[Vector3, _Point]
    """Interpolated. Assign it to move the player or a client-only entity."""
    direction: _Field[Vector3, _Point]
    """Roll, pitch and yaw, in radians."""
    roll: float
    """`direction[0]`."""
    pitch: float
    """`direction[1]`."""
    yaw: float
    """`direction[2]`. 0 faces +Z."""
    velocity: _Field[Vector3, _Point]
    """In metres a second. Setting it makes a client-only entity visual."""
    @property
    def vehicle(self) -> Entity | None:
        """What it rides on."""
    isInterpolated: bool
    """If false, its pose is the newest that has come."""
    filter: AvatarFilter | DumbFilter | None
    """BigWorld's way to set `isInterpolated`."""
    model: Any
    """Any object; or the server's name for one, if the type declares it."""
    models: list[Any]
    """Further models."""
    def addModel(self, model: object) -> None:
        """Adds to `models`."""
    def delModel(self, model: object) -> None:
        """Removes from `models`."""
    def addTrap(self, radius: float, handler: Callable[[list[Entity]], object]) -> int:
        """Calls `handler` with the entities within `radius`, whenever they have changed."""
    def delTrap(self, trapID: int) -> None:
        """Ends that."""
    cell: _AnyCell | Any
    """Calls its exposed cell methods."""
    base: _AnyBase | Any
    """Calls the player's exposed base methods."""
    def destroy(self) -> None:
        """Ends a client-only entity."""
    @_callback
    def prerequisites(self) -> list[str]:
        """Returns the assets that must load before it enters."""
    @_callback
    def onEnterWorld(self, resources: dict[str, Model]) -> None:
        """It is in view, and those have loaded. It runs again on each return from the cache."""
    @_callback
    def enterWorld(self, resources: dict[str, Model]) -> None:
        """Runs if there is no `onEnterWorld`."""
    @_callback
    def onLeaveWorld(self) -> None:
        """It has left the view or been destroyed, or the client has disconnected."""
    @_callback
    def leaveWorld(self) -> None:
        """Runs if there is no `onLeaveWorld`."""
    @_callback
    def onForget(self) -> None:
        """The last call: it is destroyed, or dropped from the cache."""
    @_callback
    def onBecomePlayer(self) -> None:
        """It is the player, and has the class `Player<Type>` if its module has one."""
    @_callback
    def onBecomeNonPlayer(self) -> None:
        """The client has another player, or has disconnected."""
    @_callback
    def onLeaveSpace(self) -> None:
        """On the player: it has changed space."""
    @_callback
    def onEnterSpace(self) -> None:
        """Follows that."""
    # prediction.md
    def drive(self, wishVelocity: _Point, yaw: float, pitch: float = 0, jump: bool = False) -> None:
        """Moves the player by inputs. The wish holds until the next call."""
    @property
    def isPredicted(self) -> bool:
        """Whether this client runs its movement ahead of the server."""
    @property
    def onGround(self) -> bool:
        """Whether a predicted player stands."""
    # visual-entities.md
    acceleration: _Field[Vector3, _Point]
    """Of a visual entity, in m/s²."""
    angularVelocity: _Field[Vector3, _Point]
    """Of a visual entity: radians a second of roll, pitch and yaw."""
    lifetime: float | None
    """The seconds that a visual entity has left."""
    @_callback
    def onVisualUpdate(self, dt: float) -> None:
        """Ten times a second, on a visual entity."""

# client-scripts.md
class _Main:
    """What `entities/client/main.py` may define."""
    def preload(self, resources: list[str]) -> None:
        """Appends the assets to keep for the client's life. A type's module may have it too."""
    def onConnected(self) -> None:
        """Before any entity arrives."""
    def onDisconnected(self, reason: str) -> None:
        """The session has ended."""
    def onLevelChanged(self, name: str | None) -> None:
        """The player is in another level."""
    def onFrame(self, dt: float) -> None:
        """Runs every frame."""

class Model:
    """A file under `assets/`, which loads in the background and is held while this lives."""
    def __init__(self, name: str) -> None: ...
    @property
    def name(self) -> str:
        """Its path."""
    @property
    def isLoaded(self) -> bool:
        """Whether it is ready."""
    @property
    def data(self) -> bytes | None:
        """Its bytes, once it is."""
    @property
    def error(self) -> str | None:
        """Why it failed to load."""
    @property
    def handle(self) -> int:
        """Stands for an engine's own object."""

class AvatarFilter:
    """Shows an entity between the poses that the server sent, as is done without a filter."""
class PlayerAvatarFilter(AvatarFilter):
    """The same. The player is always where the client has put it."""
class DumbFilter:
    """Shows an entity at its newest pose."""

entities: _Entities
"""A read-only mapping from id to the entities in the world, with `has_key`."""
cachedEntities: _Entities
"""Those that have left the view, and are kept."""
allEntities: _Entities
"""Both, and those that are loading."""
def entity(id: int, lookInCache: bool = False) -> Entity | None:
    """The entity with that id."""
def player() -> Entity | Any:
    """This client's own entity, or `None`."""
def time() -> float:
    """Seconds since this client started."""
def serverTime() -> float:
    """The cell's `time()`, as its packets show it."""
def callback(seconds: float, function: Callable[[], object], /) -> int:
    """Calls it once, on the first frame at or after that time. Returns an id."""
def cancelCallback(id: int, /) -> None:
    """Cancels one that has not run."""
@_by_type
def spawn(
    type: str, /, position: _Point = (0, 0, 0), direction: _Point = (0, 0, 0), **properties: Any
) -> Entity:
    """Makes a client-only entity. Keywords set properties, or else attributes."""
def createEntity(type: str, /, *arguments: Any, **properties: Any) -> int:
    """`spawn`, returning the id. Also takes `spaceID, vehicleID, position, direction, values`."""
def destroyEntity(entity: Entity | int, /) -> None:
    """Ends a client-only entity."""
def level() -> str | None:
    """The name of the player's level."""
def spaceData() -> dict[str, str]:
    """What the cell's `setSpaceData` gave the player's space."""
def loginName() -> str:
    """The name that this client logs in with."""
def disconnect() -> None:
    """Logs out, once the running callback has returned."""

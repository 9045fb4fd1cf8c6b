# base.md
class Entity(_ServerEntity, _Declared, _Scripted):
    """The base of a base script's class. It also has its type's base properties."""
    def destroy(self, deleteFromDB: bool = False, writeToDB: bool | None = None) -> None:
        """Destroys its cell part, and then this one. Its client is dropped."""
    cell: _AnyCell | Any
    """The mailbox of its cell part, or `None`."""
    client: _AnyClient | Any
    """Calls its client's methods. `None` without a client."""
    cellData: dict[str, Any]
    """Its cell properties and place, while it has no cell part."""
    def createCellEntity(self, nearby: Entity | Mailbox | None = None) -> None:
        """Makes its cell part, in the space of `nearby` or else of `cellData`."""
    def createCellEntityInNewSpace(self, level: str | None = None) -> None:
        """Makes a space, and its cell part in that."""
    def destroyCellEntity(self) -> None:
        """Ends its cell part. The base part stays, with its client."""
    @_callback
    def onGetCell(self) -> None:
        """Its cell part has come."""
    @_callback
    def onLoseCell(self) -> None:
        """Its cell part has gone."""
    @_callback
    def onCreateCellFailure(self, reason: str) -> None:
        """Its cell part could not be made."""

Base = Entity
"""The same as `Entity`."""

class Proxy(Entity):
    """A base entity that can have a client."""
    @property
    def hasClient(self) -> bool:
        """Whether it has one now."""
    @property
    def loginName(self) -> str | Any:
        """The name of its latest client."""
    @property
    def loginData(self) -> bytes | Any:
        """What that client sent with its login."""
    autoCell: bool
    """Whether it gets its cell part by itself, after `onClientEnabled`."""
    def giveClientTo(self, proxy: Entity, /) -> None:
        """Makes another proxy its client's player."""
    def disconnect(self, reason: str = ...) -> None:
        """Drops its client, which first gets the calls that it is owed."""
    @_callback
    def onClientEnabled(self) -> None:
        """It has a client."""
    @_callback
    def onClientGetCell(self) -> None:
        """Its cell part has come while it has a client."""
    @_callback
    def onClientDeath(self) -> None:
        """Its client has gone. Without this callback the proxy is destroyed."""
    @_callback
    def onLogOnAttempt(self, host: str, port: int, data: bytes) -> int:
        """Judges a second login, with a `LOG_ON_` value."""

class _Main(_ServerMain):
    """What `entities/base/main.py` may define."""
    def onStart(self) -> None:
        """Before the first tick, and after the cell's."""
    # persistence.md
    def onAutoLoadEntityCreate(self, type: str, id: int) -> None:
        """Runs in place of loading each entity that loads at start."""

# base.md
@_by_type
def createEntity(type: str, values: Mapping[str, object] = ..., /, **properties: Any) -> Entity:
    """Makes a base entity. Cell properties and its place go into `cellData`."""
LOG_ON_ACCEPT: int
"""The new client replaces the old."""
LOG_ON_REJECT: int
"""The new client is refused."""
LOG_ON_WAIT_FOR_DESTROY: int
"""The new client waits up to 60 s for this proxy to end."""

# persistence.md
def createEntityFromDBID(type: str | type, id: int, callback: _Callback = None) -> Future:
    """`loadEntity`, by database id."""
createEntityAnywhereFromDBID = createEntityFromDBID
"""The same."""
def lookUpEntityByDBID(type: str | type, id: int, callback: _Callback = None) -> Future:
    """`callback(found)`: the entity if it is live, or else whether it is stored."""

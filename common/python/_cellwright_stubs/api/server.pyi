# scripting.md
class _ServerEntity:
    @property
    def id(self) -> int:
        """Positive, and the same for its cell, base and client parts."""
    @property
    def className(self) -> str:
        """Its type's name."""
    @property
    def isDestroyed(self) -> bool:
        """Once true, only this, `id` and `className` can be read."""
    def addTimer(self, start: float, repeat: float = 0, userData: object = 0) -> int:
        """Runs `onTimer` after `start` seconds, and then every `repeat`. Returns an id."""
    def delTimer(self, id: int, /) -> bool:
        """Ends a timer, and returns whether there was one."""
    @_callback
    def onTimer(self, id: int, userData: Any) -> None:
        """A timer rings."""
    @_callback
    def onDestroy(self) -> None:
        """It is about to end."""
    # persistence.md
    def writeToDB(self, callback: _Callback = None, autoLoad: bool | None = None) -> Future:
        """Stores it, from now on. `callback(ok, entity)` runs once that is durable."""
    @property
    def databaseID(self) -> int:
        """Its id in the store, or 0."""
    @property
    def wasLoaded(self) -> bool:
        """Whether it came from the store."""
    # reload.md
    @_callback
    def onReload(self) -> None:
        """It has its new class."""
    # console.md
    @_callback
    def onDrain(self, seconds: int, text: str) -> None:
        """On a player: the server will stop in that many seconds."""

# scripting.md
entities: _Entities
"""A read-only mapping from id to entity, with `has_key`. A loop may spawn and destroy."""
def time() -> float:
    """The world's clock: ticks so far over `tick_rate`."""

class _ServerMain:
    def onLogin(self, name: str, data: bytes) -> bool | str | None:
        """A client logs in. `False`, a reason or an exception refuses it."""
    def onStop(self) -> None:
        """The server stops, and every player has logged out."""
    # base.md
    def onGlobalData(self, key: Any, value: Any) -> None:
        """The other role has set a key of `globalData`."""
    def onGlobalDataDel(self, key: Any) -> None:
        """The other role has deleted one."""
    # persistence.md
    def onStoreFailed(self, cause: str) -> None:
        """The store cannot commit. It keeps trying."""
    def onStoreRecovered(self) -> None:
        """It commits again."""
    # reload.md
    def onReload(self) -> None:
        """The scripts have been reloaded."""

# base.md
class Mailbox:
    """Names one part of an entity, and offers that part's declared methods."""
    @property
    def id(self) -> int:
        """The entity's id."""
    @property
    def className(self) -> str:
        """Its type's name."""
    cell: Any
    """Leads to its cell part."""
    base: Any
    """Leads to its base part."""
    client: Any
    """Leads to its client."""

class _Channel:
    """What `channel` gives."""
    @property
    def name(self) -> str:
        """Its name."""
    def join(self, player: Entity | Mailbox, /) -> None:
        """Adds that player's client, until it leaves or logs out."""
    def leave(self, player: Entity | Mailbox, /) -> None:
        """Removes it."""
    @property
    def clients(self) -> _AnyClient:
        """Calls a method on each member's own player, at any distance."""
    @property
    def members(self) -> list[Entity]:
        """On the cell: its members' players."""

globalData: MutableMapping[Any, Any]
"""A dict that the cell and the base share. Assign a key to share a change."""
def findPlayer(name: str, /) -> Entity | None:
    """The entity that has that login's client; a mailbox if it has no part in this role."""
def channel(name: str, /) -> _Channel:
    """A group of clients. `"everyone"` and `"space:3"` fill themselves."""

# persistence.md
class StoreError(RuntimeError):
    """The store could not answer."""
class TransactionError(RuntimeError):
    """An entity cannot take part in a transaction, or the block was misused."""

class _Transaction:
    """What `transaction` gives."""
    def __enter__(self) -> _Transaction: ...
    def __exit__(self, *exception: object) -> None: ...
    def add(self, *entities: Entity) -> None:
        """Takes in more entities. Only their later changes can be rolled back."""
    confirmed: Future
    """Gets `True` once all is durable."""

def transaction(*entities: Entity, callback: _Callback = None) -> _Transaction:
    """For `with`: stores the block's changes together, or undoes them if it raises."""
def loadEntity(type: str | type, idOrName: object, callback: _Callback = None) -> Future:
    """Brings a stored entity to life. `callback(entity, databaseID, wasLive)`."""
def lookUp(type: str | type, callback: _Callback = None, /, **where: object) -> Future:
    """Finds stored entities by one indexed property. `callback(ids)`."""
def deleteFromDB(
    what: Entity | str | type, idOrName: object = None, callback: _Callback = None
) -> Future:
    """Takes an entity, or a type and an id or name. One that is live stays. `callback(ok)`."""

import ctypes
import sys

import cellwright
from cellwright import console
from census import countObjects

# ctypes keeps each class that it is given, and a reload would make new ones.
__keep__ = ("mallinfo",)
mallinfo = None


def heapInUse() -> int:
    global mallinfo
    if mallinfo is None:
        class Counts(ctypes.Structure):
            _fields_ = [(name, ctypes.c_size_t) for name in (
                "arena ordblks smblks hblks hblkhd usmblks fsmblks uordblks fordblks keepcost"
            ).split()]

        mallinfo = ctypes.CDLL(None).mallinfo2
        mallinfo.restype = Counts
    counts = mallinfo()
    return int(counts.uordblks + counts.hblkhd)


def sqliteInUse() -> int:
    return int(ctypes.pythonapi.sqlite3_memory_used())


@console.command
async def census() -> console.Result:
    """Counts what the server holds."""
    base = await cellwright.globalData["porter"].count()
    cell = countObjects()
    # CPython's table of names doubles once, when enough have come and gone. Get that over with.
    for number in range(30_000):
        sys.intern(str(number))
    sys._clear_type_cache()  # which holds on to up to 4,096 names
    sqlite = sqliteInUse()
    return console.Result("", {"heap": heapInUse() - sqlite, "sqlite": sqlite,
                               "blocks": sys.getallocatedblocks(),
                               "cell_objects": cell, "base_objects": base})


@console.command
async def instance(name: str) -> None:
    """Makes a space, puts it away, takes it up again, and ends it."""
    space = cellwright.createSpace("levels/yard.map")
    cellwright.setSpaceData(space, name, name)
    await cellwright.saveSpace(name, space)
    cellwright.destroySpace(space)
    cellwright.destroySpace(await cellwright.loadSpace(name, 0))
    await cellwright.deleteSave(name)

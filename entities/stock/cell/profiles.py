"""What differs between the games. Each entry is (Quake, Quake 2, Quake 3).

KEYS are the defaults of properties that a level leaves at 0, in map units and seconds. FLAGS are
spawnflag bits, with 0 where a game has none. RULES are the rest.
"""

from typing import Any

GAMES = ("quake", "quake2", "quake3")

Table = dict[str, dict[str, tuple[Any, Any, Any]]]

KEYS: Table = {
    "Door": {"speed": (100, 100, 400), "wait": (3, 3, 2), "lip": (8, 8, 8), "dmg": (2, 2, 2)},
    "SecretDoor": {"speed": (50, 50, 50), "wait": (5, 5, 5), "dmg": (2, 2, 2)},
    "Button": {"speed": (40, 40, 40), "wait": (1, 3, 1), "lip": (4, 4, 4)},
    "Plat": {"speed": (150, 200, 200), "wait": (3, 3, 1), "lip": (8, 8, 8), "dmg": (1, 2, 2)},
    "Train": {"speed": (100, 100, 100), "dmg": (2, 100, 0)},
    "Rotating": {"speed": (100, 100, 100), "dmg": (2, 2, 2)},
    "TriggerMultiple": {"wait": (0.2, 0.2, 0.5)},
    "TriggerHurt": {"dmg": (5, 5, 5)},
    "TriggerPush": {"speed": (1000, 1000, 1000)},
    "TriggerCounter": {"count": (2, 2, 2)},
    "Health": {"wait": (20, 30, 35)},
    "Armour": {"wait": (20, 20, 25)},
    "Ammo": {"wait": (30, 30, 40)},
    "Weapon": {"wait": (30, 30, 5)},
    "Item": {"wait": (30, 30, 30)},
}

FLAGS: Table = {
    "Door": {
        "startOpen": (1, 1, 1),
        "noLink": (4, 0, 0),
        "crusher": (0, 4, 4),
        "goldKey": (8, 0, 0),
        "silverKey": (16, 0, 0),
        "noMonsters": (0, 8, 0),
        "toggle": (32, 32, 0),
    },
    "SecretDoor": {
        "once": (1, 0, 0),
        "left": (2, 2, 2),
        "down": (4, 4, 4),
        "noShot": (8, 0, 0),
        "alwaysShot": (16, 1, 1),
    },
    "Train": {"startOn": (0, 1, 0), "toggle": (0, 2, 0), "noDamage": (0, 4, 0)},
    "PathCorner": {"teleport": (0, 1, 0)},
    "Rotating": {
        "startOn": (1, 1, 0),
        "reverse": (2, 2, 0),
        "aboutX": (4, 4, 4),
        "aboutY": (8, 8, 8),
        "hurts": (16, 16, 0),
        "noDamage": (32, 32, 0),
    },
    "Wall": {"startHidden": (0, 1, 0), "toggle": (0, 2, 0), "startOn": (0, 4, 0)},
    "TriggerMultiple": {"noPlayers": (1, 2, 0), "monsters": (0, 1, 0), "startOff": (0, 4, 0)},
    "TriggerOnce": {"noPlayers": (1, 2, 0), "startOff": (0, 5, 0)},
    "TriggerHurt": {
        "startOff": (0, 1, 1),
        "toggle": (0, 2, 0),
        "noProtection": (0, 8, 8),
        "slow": (0, 16, 16),
    },
    "TriggerPush": {"once": (1, 1, 0)},
    "TriggerTeleport": {"playersOnly": (1, 0, 0), "silent": (2, 0, 0), "spectators": (0, 0, 1)},
    "Speaker": {"loopOn": (1, 1, 1), "loopOff": (2, 2, 2)},
    "Item": {"hanging": (0, 0, 1)},
    "Health": {"small": (1, 0, 0), "mega": (2, 0, 0)},
    "Ammo": {"large": (1, 0, 0)},
    "Monster": {"ambush": (1, 1, 1)},
}

RULES: Table = {
    "Door": {
        "linksByTouch": (True, False, False),
        "arrivesTogether": (False, True, True),
        "deathmatchSpeedUp": (1, 2, 1),
        "fieldGrowth": ((60, 8, 60), (60, 0, 60), None),  # None is 120 on the thinnest axis
        "firesWhenOpen": (False, False, True),
        "canStayOpen": (True, True, False),
    },
    "Button": {"touchWhenNamed": (True, False, True)},
    "Plat": {"waitsWhenNamed": (True, True, False)},
    "Mover": {"removesObstacles": (False, True, True)},
    "Train": {"waitsWhenNamed": (True, True, False), "leadsByCorner": (True, True, False)},
    "Rotating": {"alwaysOn": (False, False, True)},
    "TriggerMultiple": {"checksFacing": (True, True, False)},
    "TriggerHurt": {"interval": (1, 0.1, 0.1), "alwaysToggles": (False, False, True)},
    "TriggerTeleport": {
        "exitHeight": (27, 10, 1),
        "exitSpeed": (300, 0, 400),
        "waitsWhenNamed": (True, False, False),
    },
    "Item": {"bottom": (0, -15, -15)},
    "Health": {
        "item_health": (25, 10, 25),
        "item_health_small": (15, 2, 5),
        "item_health_large": (25, 25, 50),
        "item_health_mega": (100, 100, 100),
    },
    "PowerUp": {"quadWait": (60, 60, 120), "invulnerabilityWait": (300, 300, 120)},
}


def column(table: Table, lineage: tuple[type, ...], game: str) -> dict[str, Any]:
    """A class has the rows that bear its own name and its bases' names."""
    index = GAMES.index(game)
    rows = (table.get(base.__name__, {}) for base in reversed(lineage))
    return {name: entry[index] for row in rows for name, entry in row.items()}

"""The town's plan and its people. Scripts of any role may import this."""

import random

Point = tuple[float, float, float]

BLOCK = 40  # metres between streets
EDGE = 200  # metres from the centre to the outermost street
STREETS = range(-EDGE, EDGE + 1, BLOCK)
DOOR_REACH = 3.0  # metres

# The way through the keep of levels/keep.map, as (x, z).
KEEP_GATE = (20, 2)
KEEP_LIFT = (20, 26)
KEEP_GALLERY = (20, 30.5)
KEEP_TELEPORTER = (30.5, 30.5)

FIRST_NAMES = ["Agnes", "Bertram", "Cecily", "Dunstan", "Edith", "Godfrey", "Maud", "Osbert"]
FAMILIES = ["Ashdown", "Blackwood", "Fairweather", "Holloway", "Thistlewood", "Underhill"]
TRADES = ["baker", "bookbinder", "candlemaker", "cartwright", "fishmonger", "locksmith"]
GREETINGS = ["A fine day for a walk!", "Mind the carts, stranger.", "Have you seen my goose?"]


def random_name() -> str:
    return f"{random.choice(FIRST_NAMES)} {random.choice(FAMILIES)}"


def is_in_keep(x: float, z: float) -> bool:
    return 5 < x < 35 and 5 < z < 35


def nearest_street(coordinate: float) -> int:
    return round(coordinate / BLOCK) * BLOCK


def street_point(x: float, z: float, spread: float) -> Point:
    """A random point on a street, within about `spread` metres of (x, z) along each axis."""
    x += random.uniform(-spread, spread)
    z += random.uniform(-spread, spread)
    return random.choice([(nearest_street(x), 0, z), (x, 0, nearest_street(z))])


def next_corners(x: float, z: float) -> list[Point]:
    """The crossings that a walk along one street leads to from (x, z)."""
    return [(street, 0, z) for street in _streets_beside(x) if _is_street(z)] + [
        (x, 0, street) for street in _streets_beside(z) if _is_street(x)
    ]


def _is_street(coordinate: float) -> bool:
    return abs(coordinate - nearest_street(coordinate)) < 0.01


def _streets_beside(coordinate: float) -> list[int]:
    return [street for street in STREETS if 0.01 < abs(street - coordinate) < BLOCK + 0.01]

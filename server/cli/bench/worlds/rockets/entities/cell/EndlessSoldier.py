from stock.Soldier import Soldier
from supply import Replaced


class EndlessSoldier(Replaced, Soldier):
    """A stock soldier that is replaced when it dies."""

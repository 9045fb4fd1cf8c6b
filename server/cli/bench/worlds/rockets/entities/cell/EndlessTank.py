from stock.Tank import Tank
from supply import Replaced


class EndlessTank(Replaced, Tank):
    """A stock tank that is replaced when it dies."""

from stock.Monster import Monster


class Knight(Monster):
    """A monster with a sword."""

    maxHealth = 75
    runSpeed = 5

from stock.Monster import Monster


class Dog(Monster):
    """A quick, frail monster that bites."""

    maxHealth = 25
    runSpeed = 8
    attackSeconds = 0.8

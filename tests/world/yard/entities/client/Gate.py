import cellwright


class Gate(cellwright.Entity):
    """It has a script, and none of stock's client methods."""

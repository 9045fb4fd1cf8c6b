import cellwright


class Stone(cellwright.Entity):
    """Stands where nobody comes."""

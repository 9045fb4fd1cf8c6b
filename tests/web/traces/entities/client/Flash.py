import cellwright


class Flash(cellwright.Entity):
    """Client-only, since this is its only script."""

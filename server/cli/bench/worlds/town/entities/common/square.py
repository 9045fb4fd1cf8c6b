SIDE = 1772.0  # metres
WALKERS = 9_000  # beside 1,000 players

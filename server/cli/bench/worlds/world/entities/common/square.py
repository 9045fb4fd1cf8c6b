SIDE = 5605.0  # metres
WALKERS = 90_000  # beside 10,000 players

SIDE = 70.0  # metres
WALKERS = 0  # all 2,000 are players

SIDE = 1000.0  # metres
WALKERS = 2_200  # with 1,000 players, as dense as the town

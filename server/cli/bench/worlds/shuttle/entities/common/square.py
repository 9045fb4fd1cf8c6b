SIDE = 2000.0  # metres along the border, which puts 100 in view
WALKERS = 900  # beside 100 players

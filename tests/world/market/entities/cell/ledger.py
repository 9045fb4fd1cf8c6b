"""What has happened, on whichever cell. Simulated cells share their modules."""

confirmed = []  # (buyer's id, good)
logouts = []
notes = []

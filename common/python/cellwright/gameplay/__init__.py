"""What every cell entity can do: targets, damage, signals, thinking and the like.

Each is a function of an entity, which `host` makes both a method of Entity and a name in
`cellwright`. Code here calls the functions, since a world's own property may hide a method.
"""

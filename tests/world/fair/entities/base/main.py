import cellwright


def every(type):
    return [each for each in cellwright.entities.values() if each.className == type]


def one(type):
    [entity] = every(type)
    return entity

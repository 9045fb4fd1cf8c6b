import unittest

import probe


class PropertyTest(unittest.TestCase):
    def make(self, type_name, *value, skips_converters=False):
        held = probe.Property(type_name, skips_converters)
        self.addCleanup(held.destroy)
        if value:
            held.value = value[0]
        held.assignments = 0
        return held


def item(count=1, tags=(), at=(0, 0, 0)):
    return {"count": count, "tags": list(tags), "at": at}

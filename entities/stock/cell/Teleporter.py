from stock.TriggerTeleport import TriggerTeleport


class Teleporter(TriggerTeleport):
    """A teleporter pad: a point in the editor, and seen by clients."""

    editor = {"size": ((-32, -32, -24), (32, 32, -16))}
    boxMins = (-0.5, -0.75, -0.5)
    boxMaxs = (0.5, 0.75, 0.5)

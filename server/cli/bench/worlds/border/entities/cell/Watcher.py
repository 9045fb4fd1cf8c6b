import cellwright

LAP_SECONDS = 10.0


class Watcher(cellwright.Entity):
    """The player, who stands at the origin."""

    def onSpawn(self) -> None:
        # They set out evenly over a lap, so that few entries share a datagram's header.
        crossers = [other for other in cellwright.entities.values() if other is not self]
        for number, crosser in enumerate(crossers):
            crosser.addTimer(LAP_SECONDS * number / len(crossers))

"""A real server whose script takes nearly all of each tick, while the file `busy` exists."""

from operating import OperatingTest
from serving import wait_for_log, wait_until

BUSY = {"entities/cell/Rock.py": """
    import os
    import time

    import cellwright

    class Rock(cellwright.Entity):
        def onTick(self, dt):
            if os.path.exists("busy"):
                time.sleep(0.95 * dt)
"""}


class Overload(OperatingTest):
    def test_it_is_logged_and_counted_and_drops_nobody_and_ends(self):
        self.write({"busy": ""}, under=".")
        server = self.serve("--admin", "127.0.0.1:0", "--set", "net.overload_levels=1", files=BUSY)
        self.join(server.ready["game"])
        wait_for_log(server, "overloaded, and sends distant updates less often")
        ticks = self.metrics(server)["tick_seconds_count"]
        self.wait_for_metric(server, "tick_seconds_count", ticks + 10)
        metrics = self.metrics(server)
        self.assertEqual((metrics["overload_level"], metrics["clients"]), (1, 1))
        (self.folder / "busy").unlink()
        wait_until(lambda: self.metrics(server)["overload_level"] == 0, lambda: server.stderr)
        wait_for_log(server, "the overload is over")

"""A cell in a network namespace of its own is cut off while clients trade."""

import json
import signal
import threading

from clustering import LEASE, ClusterTest, Nats
from namespaces import Cable, Namespace
from postgres import Postgres
from serving import wait_until

TRADERS, GOODS = 6, 5
MOVES = 100_000  # a good is its serial number times this, plus how often it has changed hands
WORLD = {
    "world.toml": """
        player = "Trader"

        [cluster]
        first_border_x = 0
        least_load = 1000
    """,
    "defs/entities.xml": "<root> <Trader/> </root>",
    "defs/Trader.def": """
        <root>
            <Volatile> <position/> </Volatile>
            <Properties>
                <goods> <Type> ARRAY <of> INT32 </of> </Type> <Flags> CELL_PRIVATE </Flags>
                    <Persistent> true </Persistent> </goods>
                <isOpen> <Type> UINT8 </Type> <Flags> CELL_PRIVATE </Flags>
                    <Persistent> true </Persistent> </isOpen>
            </Properties>
            <ClientMethods>
                <pulse> <Arg> INT32 </Arg> <Arg> ARRAY <of> INT32 </of> </Arg> </pulse>
                <gave> <Arg> INT32 </Arg> <Arg> INT32 </Arg> </gave>
            </ClientMethods>
            <CellMethods> <give> <Exposed> OWN_CLIENT </Exposed> </give> </CellMethods>
        </root>
    """,
    # Traders 0 and 1 stand on either side, so that each cell always has a player to lose.
    "entities/cell/Trader.py": f"""
        import os
        import random

        import cellwright

        class Trader(cellwright.Entity):
            def onSpawn(self):
                self.addTimer(0.1, 0.1)

            def onTimer(self, timer, argument):
                number = int(self.loginName[-1])
                if not self.isOpen:
                    self.isOpen = True
                    self.goods = [(number * {GOODS} + each) * {MOVES} for each in range({GOODS})]
                    self.writeToDB()
                side = number if number < 2 else int(cellwright.time() + number / 4)
                self.position = (30 if side % 2 else -30, 0, number)
                self.client.pulse(os.getpid(), self.goods)

            async def give(self, callerID):
                other = random.choice(list(cellwright.entities.values()))
                if other is self or int(self.loginName[-1]) < 2:
                    return
                if await cellwright.gather(other, self) and self.isOpen and other.isOpen:
                    with cellwright.transaction(self, other) as trade:
                        good = self.goods.pop(0) + 1
                        back = other.goods.pop(0) + 1
                        other.goods.append(good)
                        self.goods.append(back)
                    if await trade.confirmed:
                        self.client.gave(good, back)
    """,
    "entities/client/Trader.py": """
        import os
        import random

        import cellwright

        class Trader(cellwright.Entity):
            def pulse(self, process, goods):
                if random.random() < 0.3 and os.path.exists("market-is-open"):
                    self.cell.give()

            def gave(self, good, back):
                pass
    """,
}
# Each write notes the member whose transaction made it.
AUDIT = """
    CREATE TABLE audit (writer TEXT);
    CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS
        'BEGIN INSERT INTO audit VALUES (current_setting(''application_name'')); RETURN NULL; END';
    CREATE TRIGGER note AFTER INSERT OR UPDATE OR DELETE ON cw_entities
        FOR EACH ROW EXECUTE FUNCTION note();
    CREATE TRIGGER note AFTER INSERT OR UPDATE OR DELETE ON cw_journal
        FOR EACH ROW EXECUTE FUNCTION note();
"""


class Trader:
    """What a client has been told."""

    def __init__(self, process):
        self.process = process
        self.speakers = []  # the process behind each pulse
        self.goods, self.confirmed = [], []
        self.is_connected = True
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self):
        """A client's output ends when it is dropped."""
        for event in map(json.loads, self.process.all_lines()):
            if event["event"] == "call" and event["name"] == "gave":
                self.confirmed += event["value"]
            elif event["event"] == "call":
                speaker, self.goods = event["value"]
                self.speakers.append(speaker)
        self.is_connected = False


class Partition(ClusterTest):
    @classmethod
    def setUpClass(cls):
        mainland, cls.island = Namespace(), Namespace()
        cls.addClassCleanup(mainland.close)
        cls.addClassCleanup(cls.island.close)
        cls.to_nats = Cable(mainland, cls.island, 1)
        cls.to_postgres = Cable(mainland, cls.island, 2)
        cls.enterClassContext(mainland.entered())
        cls.nats = cls.enterClassContext(Nats("host: 0.0.0.0"))
        cls.postgres = cls.enterClassContext(Postgres(fsync="off", listen_addresses="0.0.0.0"))
        with open(cls.postgres.folder / "data/pg_hba.conf", "a") as rules:
            rules.write("host all all samenet scram-sha-256\n")
        cls.postgres.query("SELECT pg_reload_conf()")

    def add_on_island(self):
        usual = self.settings
        self.settings = {
            **usual,
            "cluster.nats": self.nats.url.replace("127.0.0.1", self.to_nats.address),
            "store.url": self.url.replace("127.0.0.1", self.to_postgres.address)}
        with self.island.entered():
            [cell] = self.add("cell")
        self.settings = usual
        return cell

    def log_in(self, server):
        traders = [Trader(self.start("client", "world", "--connect", server.ready["game"], "--json",
                                     "--name", f"trader{number}")) for number in range(TRADERS)]
        self.wait_for(traders, lambda: all(each.speakers for each in traders), "a login")
        return traders

    def wait_for(self, traders, condition, what):
        def describe():
            return "\n".join([f"{what} never came", *(each.stderr for each in self.members),
                              *(f"{each.goods} {each.process.stderr}" for each in traders)])

        wait_until(lambda: condition() or not all(each.is_connected for each in traders), describe)
        self.assertTrue(all(each.is_connected for each in traders), f"a drop: {describe()}")

    def wait_for_trades(self, traders):
        counts = [(each, len(each.confirmed)) for each in traders[2:]]
        self.wait_for(traders, lambda: all(len(each.confirmed) > count for each, count in counts),
                      "a trade by each")

    def wait_for_pulses(self, traders, number):
        counts = [(each, len(each.speakers) + number) for each in traders]
        self.wait_for(traders, lambda: all(len(each.speakers) >= count for each, count in counts),
                      "a pulse for each")

    def writes_of(self, cell):
        return int(self.sql(
            f"SELECT count(*) FROM audit WHERE writer = 'cellwright member {cell.id}'"))

    def cut_off(self, cell, survivor, traders, cables):
        self.wait_for(traders, lambda: cell.popen.pid in (each.speakers[-1] for each in traders)
                      and self.writes_of(cell), "a player for the cell")
        self.wait_for_trades(traders)
        for cable in cables:
            cable.cut()
        self.wait_for(traders, lambda: self.metrics(survivor)["cluster_members"] == 2, "dismissal")
        writes = self.writes_of(cell)
        self.wait_for(traders, lambda: {each.speakers[-1] for each in traders} ==
                      {survivor.popen.pid}, "the restoring of every player")
        heard = [len(each.speakers) for each in traders]
        self.wait_for_trades(traders)

        for cable in cables:
            cable.mend()
        self.assertEqual(cell.wait(), 1, cell.stderr)
        self.assertIn("this member is out of the cluster", cell.stderr)
        self.wait_for_pulses(traders, 5)
        self.assertEqual(self.writes_of(cell), writes)
        for trader, count in zip(traders, heard):
            self.assertNotIn(cell.popen.pid, trader.speakers[count:])

    def assert_hold_everything(self, traders, confirmed):
        held = sorted(good for each in traders for good in each.goods)
        self.assertEqual([good // MOVES for good in held], list(range(TRADERS * GOODS)))
        self.assertEqual([good for good in confirmed if held[good // MOVES] < good], [])

    def test_a_cell_that_is_cut_off_is_replaced_and_nothing_confirmed_is_lost(self):
        self.write(WORLD)
        self.settings["cluster.lease_seconds"] = LEASE / 2
        first = self.add_on_island()  # which makes it the judge
        survivor, gateway = self.add("cell", "gateway")
        self.sql(AUDIT)
        traders = self.log_in(gateway)
        market = self.folder / "market-is-open"
        market.touch()

        self.cut_off(first, survivor, traders, [self.to_nats, self.to_postgres])
        self.cut_off(self.add_on_island(), survivor, traders, [self.to_nats])

        market.unlink()
        self.wait_for_pulses(traders, 15)
        confirmed = [good for each in traders for good in each.confirmed]
        self.assert_hold_everything(traders, confirmed)
        for member in survivor, gateway:
            self.assertNotIn("error", member.stderr)
            member.stop(signal.SIGKILL)

        alone = self.start(*self.arguments("all", {"cluster.nats": ""}))
        alone.ready = alone.read_json()
        self.assert_hold_everything(self.log_in(alone), confirmed)

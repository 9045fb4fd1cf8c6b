"""Stored entities whose base and cell parts are in different processes."""

import cellwright
from cellwright.testing import Sim
from test_base import answer, base, log_out


def replace(sim, role, member):
    member.kill()
    sim.cluster.add(role)
    sim.run(4)


def test_a_confirmed_write_survives_the_loss_of_either_part():
    with Sim(cells=4) as sim:
        ann = sim.join("ann", scripts=False)
        for turn, role in enumerate(["base", "cell", "base", "cell"], 1):
            ann.player.gold = 100 * turn
            assert answer(sim, f"one('Hero').savings = {turn}; one('Hero').writeToDB(hear)")[0]
            owner = sim.cluster.bases[0] if role == "base" else sim.cluster.owner_of(ann.id)
            replace(sim, role, owner)
            sim.settle()
            own = ann.active[ann.id]
            assert (own["savings"], own["gold"], ann.reason) == (turn, 100 * turn, None)
        ann.player.gold = 7
        log_out(sim, ann)
        ann = sim.join("ann", scripts=False)
        assert base(sim, "one('Hero').atInit") == (True, 4, 7)


def test_a_cell_part_is_stored_even_if_it_writes_before_its_base_has():
    with Sim(cells=4) as sim:
        base(sim, "golem = cellwright.createEntity('Golem'); None")
        sim.step()
        sim.store.delay = 0.5
        # Cells commit before bases on the simulator, so this part's write is the first.
        base(sim, "golem.writeToDB(autoLoad=True); golem.createCellEntity()")
        sim.step()
        [golem] = cellwright.find(type="Golem")
        golem.gold = 5
        sim.run(4)
        sim.restart(crash=True)
        assert base(sim, "one('Golem').cellData['gold']") == 5


def test_a_player_returns_to_its_instance_whichever_base_loads_it():
    with Sim(cells=4, bases=2) as sim:
        ann, space = sim.join("ann", scripts=False), cellwright.createSpace()
        ann.player.teleport(space, (3, 0, 4))
        sim.run(1)
        ann.disconnect()
        sim.run(1)
        for old in sim.cluster.bases + sim.cluster.cells:
            sim.cluster.add(old.role)
            old.drain()
            sim.run(2)
            assert not old.is_running
        ann = sim.join("ann", scripts=False)
        sim.settle()
        assert (ann.player.spaceID, ann.player.position) == (space, (3, 0, 4))


def test_a_stored_mailbox_names_an_entity_on_another_base():
    with Sim(cells=4, bases=2) as sim:
        first, second = sim.cluster.bases
        guard = "cellwright.globalData['guard']"
        second.eval("cellwright.globalData.update(guard=cellwright.createEntity('Golem'))")
        second.eval(f"{guard}.writeToDB() and None")
        sim.run(1)
        base(sim, f"guild = cellwright.createEntity('Guild', guard={guard}); None")
        id = base(sim, "guild.writeToDB(); guild.databaseID")
        base(sim, "guild.destroy()")
        sim.run(1)
        assert answer(sim, f"cellwright.loadEntity('Guild', {id}, hear)")[0] == id
        assert base(sim, f"one('Guild').guard == {guard} is not None")
        assert not first.eval(f"{guard}.id in cellwright.entities")

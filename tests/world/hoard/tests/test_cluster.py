"""Stored entities that are on different cells."""

import cellwright
from cellwright.testing import Sim
from hoard import outcome, stored


def test_a_stored_mailbox_names_an_entity_on_another_cell():
    with Sim(cells=4) as sim:
        near, far = stored(sim, "Chest"), stored(sim, "Chest")
        chest = stored(sim, "Chest", autoLoad=False)
        near.position, far.position = (140, 0, 0), (900, 0, 900)
        sim.run(1)
        assert len({sim.cluster.owner_of(each) for each in (near, far, chest)}) == 3
        id, chest.friend, chest.notes = chest.databaseID, near, [far]
        chest.destroy()
        sim.run(1)
        chest = outcome(sim, cellwright.loadEntity("Chest", id))
        assert (chest.friend, chest.notes) == (near, [far])
        chest.destroy()
        far_id = far.databaseID
        far.destroy()
        sim.run(1)
        far = outcome(sim, cellwright.loadEntity("Chest", far_id))
        sim.run(1)
        assert outcome(sim, cellwright.loadEntity("Chest", id)).notes == [far]

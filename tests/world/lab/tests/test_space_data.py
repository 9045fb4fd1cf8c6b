import cellwright
from cellwright.testing import Sim, raises


def test_a_client_has_the_data_of_the_space_that_it_is_in():
    with Sim(seed=2, latency=0.05, loss=0.3, reorder=0.2) as sim:
        cellar = cellwright.createSpace()
        cellwright.setSpaceData(1, "sky", "clear")
        ann = sim.join("ann")
        assert ann.eval("cellwright.spaceData()") == {"sky": "clear"}

        wanted = {"sky": "雨", "map": "x" * 5000}
        for key, value in wanted.items():
            cellwright.setSpaceData(1, key, value)
        sim.settle()
        assert ann.eval("cellwright.spaceData()") == cellwright.spaceData(1) == wanted

        ann.player.teleport(cellar, (0, 0, 0))
        sim.settle()
        assert ann.eval("cellwright.spaceData()") == {}
        cellwright.setSpaceData(cellar, "", "damp")
        cellwright.setSpaceData(1, "map", None)
        cellwright.destroySpace(cellar)
        sim.settle()
        assert ann.eval("cellwright.spaceData()") == {"sky": "雨"}


def test_what_is_refused_changes_nothing():
    with Sim():
        cellwright.setSpaceData(1, "sky", "clear")
        for error, arguments in [(cellwright.RangeError, (1, "sky", "x" * 16384)),
                                 (TypeError, (1, "sky", 3)), (TypeError, (1, 3, "a")),
                                 (ValueError, (99, "sky", "grey"))]:
            with raises(error):
                cellwright.setSpaceData(*arguments)
        assert cellwright.spaceData(1) == {"sky": "clear"}

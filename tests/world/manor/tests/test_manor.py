import BigWorld
from cellwright.testing import Sim, raises


def play(sim, title):
    client = sim.join(title)
    client.eval(f"cellwright.player().base.choose({title!r})")
    sim.run(3)
    sim.settle()
    return client


def test_an_account_gives_its_client_to_a_stored_avatar_in_the_personalitys_space():
    with Sim(latency=0.05, loss=0.1) as sim:
        for visit in (1, 2):
            lord, tramp = play(sim, "lord"), play(sim, "tramp")
            [grounds] = BigWorld.find(type="Grounds")
            assert lord.player.spaceID == grounds.spaceID != tramp.player.spaceID == 1
            assert lord.active[lord.id]["bows"] == visit
            assert sim.base.eval("cellwright.globalData['isOpen']")
            sim.restart()
        sim.reload()
        assert sim.base.eval("__import__('BWPersonality').heard") == [False, True]


def test_what_is_lacking_says_so():
    with Sim() as sim:
        lord = play(sim, "lord").player
        with raises(NotImplementedError, "Cellwright lacks"):
            lord.controlledBy = None
        with raises(NotImplementedError, "globalData"):
            sim.base.eval("cellwright.findPlayer('lord').registerGlobally('lord', print)")

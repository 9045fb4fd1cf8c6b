import cellwright
from cellwright.testing import Sim, raises
from components import Lamp


def told(client):
    """What its components have heard since this was last asked."""
    heard = "__import__('components.Lamp').Lamp.heard"
    return client.eval(f"({heard}[:], {heard}.clear())[0]")


def test_each_slot_has_its_own_properties():
    with Sim() as sim:
        cart = sim.spawn("Cart", (1, 0, 0), rear={"colour": "red"}, load={"weight": 40})
        assert (cart.colour, cart.front.colour, cart.rear.colour) == ("brown", "white", "red")
        assert (cart.front.oil, cart.load.weight) == (9, 40)
        assert (cart.rear.owner, cart.rear.ownerID, cart.rear.name) == (cart, cart.id, "rear")
        assert cart.rear is cart.rear and cart.rear.client is None
        other = cellwright.createEntity("Cart", 1, (0, 0, 0), (0, 0, 0), {"front": {"oil": 2}})
        assert other.front.oil == 2
        with raises(cellwright.RangeError):
            cart.front.oil = 256
        for bad in {"color": "red"}, "red":
            with raises(TypeError):
                sim.spawn("Cart", (0, 0, 0), rear=bad)


def test_the_order_of_a_life():
    with Sim() as sim:
        cart = sim.spawn("Cart", (1, 0, 0), rear={"colour": "red"})
        cart.destroy()
        assert Lamp.heard == [
            ("front", "__init__", "white"), ("rear", "__init__", "red"), ("cart", "__init__"),
            ("front", "onAttached", cart.id), ("rear", "onAttached", cart.id),
            ("front", "onDetached", False), ("rear", "onDetached", False), ("cart", "onDestroy")]


def test_one_that_raises_does_not_stop_the_others():
    with Sim() as sim:
        cart = sim.spawn("Cart", (1, 0, 0), front={"colour": "broken"})
        assert str(sim.errors.pop()) == "no wick"
        assert Lamp.heard[-1] == ("rear", "onAttached", cart.id)


def test_a_timer_rings_for_whoever_set_it_and_other_callbacks_for_all():
    with Sim() as sim:
        cart = sim.spawn("Cart", (1, 0, 0))
        sim.spawn("Cart", (2, 0, 0))
        Lamp.heard.clear()
        cart.addProximity(5, 0, "near")
        cart.rear.addTimer(1, 0, "dim")
        cart.addTimer(2, 0, "stop")
        assert cart.front.delTimer(cart.front.addTimer(1))
        sim.run(3)
        assert Lamp.heard == [("front", "onEnterTrap", "near"), ("rear", "onEnterTrap", "near"),
                              ("rear", "onTimer", "dim"), ("cart", "onTimer", "stop")]


def test_changes_and_calls_reach_the_right_slot_on_a_bad_link():
    with Sim(seed=3, latency=0.08, loss=0.2, reorder=0.2) as sim:
        ann = sim.join("ann")
        assert told(ann) == [("torch", "onAttached", "white"), ("torch", "onEnterWorld")]
        cart = sim.spawn("Cart", (1, 0, 0), load={"weight": 7})
        sim.settle()
        told(ann)
        seen = f"cellwright.entities[{cart.id}]"
        assert ann.eval(f"{seen}.load.weight") == ann.active[cart.id]["load.weight"] == 7
        assert "rear.oil" not in ann.active[cart.id]
        assert ann.eval("cellwright.player().torch.oil") == 9

        ann.eval(f"{seen}.rear.cell.paint('green')")
        sim.settle()
        sim.settle()
        assert told(ann) == [("rear", "set_colour", "white", "green"),
                             ("rear", "flash", ann.player.id)]
        ann.eval(f"{seen}.cell.front.paint('blue')")
        sim.settle()
        sim.settle()
        assert (cart.front.colour, cart.rear.colour) == ("blue", "green")
        told(ann)

        ann.player.client.torch.flash(3)
        sim.settle()
        assert told(ann) == [("torch", "flash", 3)]
        cart.front.marks.append(4)
        sim.settle()
        assert ann.eval(f"list({seen}.front.marks)") == [4]
        told(ann)
        with raises(AttributeError):
            cart.allClients.front.explode()
        cart.destroy()
        sim.settle()
        assert told(ann) == [("front", "onDetached"), ("rear", "onDetached")]


def test_a_component_on_the_base():
    with Sim() as sim:
        shop = sim.base.eval("cellwright.createEntity('Shop', books={'total': 1, 'last': 2}).id")
        sim.run(2)
        on_cell = cellwright.entities[shop]
        assert on_cell.books.last == 2
        on_cell.books.base.add(10)
        on_cell.base.books.add(20)
        sim.step(2)
        assert sim.base.eval(f"cellwright.entities[{shop}].books.total") == 131

import bisect
import copy
import heapq
import json
import operator
import pickle
import random

from cellwright import DestroyedError, RangeError
from support import PropertyTest, item


def random_value(rng, depth=0):
    kind = rng.randrange(6 if depth < 2 else 2)
    if kind < 2:
        return rng.randrange(9) if kind else str(rng.randrange(9))
    items = [random_value(rng, depth + 1) for _ in range(rng.randrange(4))]
    return dict(enumerate(items)) if kind == 2 else tuple(items) if kind == 3 else items


def random_change(rng, container):
    i, j, key = rng.randrange(-4, 5), rng.randrange(-4, 5), rng.choice([0, 1, 2, "a", (1,), None])
    span = slice(i, j, rng.choice([1, 1, 2, -1]))
    value, values = random_value(rng), [random_value(rng) for _ in range(rng.randrange(3))]
    if isinstance(container, dict):
        return rng.choice([
            ("__setitem__", key, value), ("__setitem__", key, value), ("__delitem__", key),
            ("pop", key), ("pop", key, 0), ("popitem",), ("setdefault", key, value), ("clear",),
            ("update", {key: value, "b": values}), ("__ior__", {key: value})])
    return rng.choice([
        ("append", value), ("insert", i, value), ("extend", values), ("__iadd__", values),
        ("pop",), ("pop", i), ("remove", value), ("reverse",), ("__setitem__", i, value),
        ("__setitem__", span, values), ("__delitem__", i), ("__delitem__", span), ("sort",)])


def outcome(container, change):
    name, *arguments = copy.deepcopy(change)
    try:
        return container.sort(key=repr) if name == "sort" else getattr(container, name)(*arguments)
    except (LookupError, ValueError) as error:
        return type(error)


def containers_in(plain, tracked):
    if isinstance(plain, (list, dict)):
        yield plain, tracked
    if isinstance(plain, (list, dict, tuple)):
        for key in plain if isinstance(plain, dict) else range(len(plain)):
            yield from containers_in(plain[key], tracked[key])


class Mirrors(PropertyTest):
    def assert_holds(self, held, expected):
        self.assertEqual((held.value, held.stored), (expected, expected))

    def test_random_changes_match_plain_python(self):
        """Changes go through references taken earlier, so they also hit moved and removed items."""
        for seed in range(60):
            rng = random.Random(seed)
            plain = [random_value(rng), {}, [[], {}]]
            held, known = self.make("PYTHON", plain), []
            for _ in range(100):
                known = known[-10:] + list(containers_in(plain, held.value))
                model, tracked = rng.choice(known)
                change = random_change(rng, model)
                self.assertEqual(outcome(tracked, change), outcome(model, change), (seed, change))
                self.assertEqual([repr(tracked), repr(held.value), repr(held.stored)],
                                 [repr(model), repr(plain), repr(plain)], (seed, change))

    def test_F12_pops_append_and_insert(self):
        held = self.make("INTS", [1, 2, 3, 4, 5])
        self.assertEqual((held.value.pop(), held.value.pop()), (5, 4))
        held.value.append(9)
        held.value.insert(0, 8)
        self.assert_holds(held, [8, 1, 2, 3, 9])

    def test_F13_an_inserted_value_is_copied(self):
        held, record = self.make("BAG"), item(1)
        held.value.append(record)
        held.value.append(held.value[0])
        record["count"] = 2
        held.value[1].count = 3
        self.assert_holds(held, [item(1), item(3)])

    def test_nested_changes_are_small_edits(self):
        held = self.make("BAG", [item()] * 5)
        held.value[3]["count"] += 1
        held.value[3].tags += ["x"]
        held.value[3].at.y = 2
        held.value += [item(7)]
        held.value = held.value
        self.assertEqual((held.edits, held.assignments, held.last_edit_size), (4, 0, 1))
        self.assert_holds(held, [item()] * 3 + [item(2, "x", (0, 2, 0)), item(), item(7)])

    def test_values_read_back_as_stored(self):
        held = self.make("BAG", [item(True, [b"a"])])
        held.value[0].at.x = 0.1
        held.value.append(item(True, [b"a"], (0.1, 0, 0)))
        self.assertEqual(repr(held.value), repr(held.stored))

    def test_a_tuple_does_not_hide_its_items(self):
        held = self.make("FROZEN_BAG", [item(), item()])
        held.value[1].count = 4
        self.assert_holds(held, (item(), item(4)))

    def test_swapping_and_keeping(self):
        held = self.make("BAG", [item(1), item(2)])
        bag = held.value
        bag[0], bag[1] = bag[1], bag[0]
        self.assert_holds(held, [item(2), item(1)])
        first = bag[0]
        bag[:] = [each for each in bag if each.count > 1]
        first.count = 5
        self.assert_holds(held, [item(5)])
        held.value = []
        first.count = "anything"
        first.at.x = 1
        bag.append(None)
        self.assertEqual(bag, [item("anything", at=(1, 0, 0)), None])
        self.assert_holds(held, [])

    def test_copies_are_plain(self):
        held = self.make("PYTHON", [{"a": [1]}])
        for other in copy.deepcopy(held.value), pickle.loads(pickle.dumps(held.value)):
            self.assertEqual([type(other), type(other[0]), type(other[0]["a"])], [list, dict, list])
        for other in copy.copy(held.value), held.value[:], held.value.copy(), held.value + []:
            self.assertIs(type(other), list)
        self.assertIs(type(copy.copy(held.value[0])), dict)
        self.assertEqual(json.dumps(held.value), '[{"a": [1]}]')

    def test_a_bad_change_changes_nothing(self):
        held = self.make("BAG", [item()])
        bag, record = held.value, held.value[0]
        for exception, change, *arguments in [
            (TypeError, bag.extend, [item(), None]), (TypeError, record.pop, "count"),
            (TypeError, record.clear), (TypeError, record.popitem),
            (KeyError, record.setdefault, "colour"), (AttributeError, setattr, record, "colour", 1),
            (RangeError, record.update, {"tags": ["a"], "count": 256}),
            (RangeError, setattr, record.at, "x", 1e99), (TypeError, record.__init__, {"at": 1}),
            (RangeError, self.make("THREE").value.append, 1),
            (RangeError, self.make("THREE").value.pop),
        ]:
            with self.subTest(change=change):
                self.assertRaises(exception, change, *arguments)
        with self.assertRaisesRegex(TypeError, r"^bag\[0\].tags\[0\] must be a str"):
            record.tags.append(1)
        self.assert_holds(held, [item()])

    def test_F22_a_refused_change_changes_nothing(self):
        for refuse in lambda held: setattr(held, "refuses", 1), lambda held: held.destroy():
            held = self.make("PYTHON", [{"a": 1}, 2])
            bag, vector = held.value, self.make("BAG", [item()])
            at = vector.value[0].at
            refuse(held), refuse(vector)
            for change in (bag.pop, bag.clear, bag.reverse, bag[0].clear, bag[0].popitem,
                           lambda: bag[0].update(b=1), lambda: at.set(1, 1, 1)):
                self.assertRaises(DestroyedError, change)
            self.assertEqual((bag, at), ([{"a": 1}, 2], (0, 0, 0)))

    def test_depth_is_bounded_across_edits(self):
        inner = self.make("PYTHON", []).value
        for _ in range(31):
            inner.append([])
            inner = inner[0]
        inner.append(1)
        self.assertRaisesRegex(RangeError, "32 deep", inner.append, [])

    def test_a_script_that_interferes_with_a_change(self):
        class Meddler:
            def __index__(self):
                meddle()
                return 1

        for meddle in (lambda: held.value.clear(), lambda: setattr(held, "value", []),
                       lambda: held.destroy()):
            held = self.make("BAG", [item()])
            self.assertRaises(RuntimeError, setattr, held.value[0], "count", Meddler())
            held = self.make("BAG", [item()])
            self.assertRaises(RuntimeError, held.value.append, item(Meddler()))
            self.assertEqual(held.value, held.stored)

    def test_dict_methods_win_over_fields(self):
        record = self.make("MAYBE", {"a": 1, "keys": 2}).value
        self.assertEqual((record.a, list(record.keys()), record["keys"]), (1, ["a", "keys"], 2))

    def test_the_standard_library_is_tracked(self):
        held, plain = self.make("INTS", [5, 1, 4]), [5, 1, 4]
        for change, *arguments in [
            (heapq.heapify,), (heapq.heappush, 0), (heapq.heappop,), (heapq.heapreplace, 7),
            (heapq.heappushpop, 6), (bisect.insort, 3), (operator.imul, 2),
            (lambda values: random.Random(1).shuffle(values),),
        ]:
            self.assertEqual(change(held.value, *arguments), change(plain, *arguments))
            self.assert_holds(held, plain)

    def test_going_behind_its_back_is_noticed(self):
        held = self.make("BAG", [item()])
        list.clear(held.value)
        self.assertRaisesRegex(RuntimeError, "own methods", held.value.append, item())

    def test_building_item_by_item_edits_one_item_at_a_time(self):
        numbers, table = self.make("INTS"), self.make("PY_DICT")
        for i in range(100_000):
            numbers.value.append(i)
            table.value[i] = i
        self.assertEqual((numbers.edits, numbers.last_edit_size), (100_000, 1))
        self.assertEqual((table.edits, table.last_edit_size), (100_000, 2))
        self.assertEqual((numbers.stored, table.stored), (numbers.value, table.value))

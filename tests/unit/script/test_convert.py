import enum
import math
import types

from cellwright import RangeError, Vector3
from support import PropertyTest, item


class Pair:
    def __init__(self, a):
        self.a = a


class Pairs:
    def createObjFromDict(self, fields):
        return Pair(fields["a"])

    def getDictFromObj(self, pair):
        return {"a": pair.a, "keys": 0}

    def isSameType(self, value):
        return isinstance(value, Pair)


streamer = types.SimpleNamespace(
    addToStream=lambda number: b"%d" % number, createFromStream=int, defaultValue=lambda: -1)


class Seven:
    def __index__(self):
        return 7


class Conversions(PropertyTest):
    def refuse(self, type_name, value, exception, message=""):
        held = self.make(type_name)
        with self.assertRaisesRegex(exception, message):
            held.value = value
        self.assertEqual(held.assignments, 0)

    def test_what_is_read_back(self):
        plain = {"a": [None, True, 2**63, -1.5, b"\xff", ("é",)], (1, None): {}, 2.5: 5j}
        for type_name, given, stored in [
            ("INT8", -128, -128), ("INT8", True, 1), ("INT8", Seven(), 7), ("UINT8", 255, 255),
            ("INT8", enum.IntEnum("E", "A").A, 1), ("INT64", -2**63, -2**63),
            ("UINT64", 2**64 - 1, 2**64 - 1), ("FLOAT", 0.1, 0.10000000149011612),
            ("FLOAT", math.inf, math.inf), ("FLOAT", 3.4028235e38, 3.4028234663852886e38),
            ("DOUBLE", 2, 2.0), ("STRING", "a\0é", "a\0é"), ("STRING", b"abc", "abc"),
            ("STRING", b"\xff", b"\xff"), ("BLOB", bytearray(b"a"), b"a"), ("MAILBOX", 5j, 5j),
            ("MAILBOX", None, None), ("MAYBE", None, None), ("INTS", range(2), [0, 1]),
            ("VECTOR3", [1, 2, 3], Vector3(1, 2, 3)), ("PYTHON", plain, plain),
            ("MAYBE", types.MappingProxyType({"keys": 2, "a": 1}), {"a": 1, "keys": 2}),
        ]:
            with self.subTest(type_name, given=given):
                self.assertEqual(repr(self.make(type_name, given).stored), repr(stored))

    def test_wrong_types(self):
        for type_name, value in [
            ("INT8", 1.0), ("INT8", "1"), ("INT8", None), ("FLOAT", "1"), ("STRING", 1),
            ("UNICODE", b"a"), ("BLOB", "a"), ("VECTOR3", (1, 2)), ("MAILBOX", 5), ("INTS", "12"),
            ("INTS", {0: 1}), ("INTS", {1}), ("ITEM", None), ("ITEM", [1]), ("PY_DICT", []),
            ("PYTHON", {1}), ("PYTHON", [print]), ("PYTHON", {5j: 1}), ("PYTHON", {(5j,): 1}),
        ]:
            with self.subTest(type_name, value=value):
                self.refuse(type_name, value, TypeError, "^bag")

    def test_wrong_ranges(self):
        self.assertEqual(RangeError.__bases__, (ValueError, OverflowError))
        for number, (type_name, value) in enumerate([
            ("INT8", 128), ("INT8", -129), ("UINT8", -1), ("UINT8", 256), ("INT64", 2**63),
            ("UINT64", 2**64), ("UINT64", -1), ("INT8", 10**5000), ("PYTHON", -2**63 - 1),
            ("FLOAT", 1e39), ("DOUBLE", 10**400), ("VECTOR3", (0, -1e39, 0)), ("THREE", [1, 2]),
            ("UNICODE", "\ud800"), ("MAILBOX", -5j),
        ]):
            with self.subTest(type_name, number=number):
                self.refuse(type_name, value, RangeError, "^bag")

    def test_messages_name_the_part(self):
        self.refuse("BAG", [item(), item(300)], RangeError,
                    r"^bag\[1\].count must be from 0 to 255 \(UINT8\), not 300$")
        self.refuse("BAG", [item(tags=["a", 2])], TypeError, r"^bag\[0\].tags\[1\] must be a str")
        self.refuse("PYTHON", {"k": [set()]}, TypeError, r"^bag\['k'\]\[0\] must be .* not set$")
        self.refuse("MAYBE", {"a": 1}, TypeError, "lacks the field 'keys' of MAYBE")
        self.refuse("MAYBE", {"a": 1, "kees": 2}, TypeError, "'kees', which is not a field")
        self.refuse("MAYBE", {"a": 1, "keys": 2, "b": 3}, TypeError, "'b', which is not a field")

    def test_depth_is_bounded(self):
        nested = []
        for _ in range(31):
            nested = [nested]
        self.assertEqual(self.make("PYTHON", nested).value, nested)
        self.refuse("PYTHON", [nested], RangeError, "more than 32 deep")
        cycle = []
        cycle.append(cycle)
        self.refuse("PYTHON", cycle, RangeError, "contains itself")

    def test_size_is_bounded(self):
        self.assertEqual(len(self.make("BLOB", bytes(2**20 - 3)).value), 2**20 - 3)
        shared = [0]
        for _ in range(30):
            shared = [shared] * 1000
        for type_name, value in [("BLOB", bytes(2**20 - 2)), ("INTS", range(10**12)),
                                 ("PYTHON", ["x" * 2**19] * 10**5), ("PYTHON", shared)]:
            self.refuse(type_name, value, RangeError, "too large")

    def test_a_list_that_shrinks_while_it_is_read(self):
        class Clearing:
            def __index__(self):
                values.clear()
                return 1

        values = [Clearing(), 2, 3]
        self.refuse("INTS", values, IndexError)

    def test_converters(self):
        held = self.make("PAIRS", [Pair(1), {"a": 2, "keys": 0}])
        self.assertEqual([pair.a for pair in held.value], [1, 2])
        held.value[0].a = 5
        held.value = held.value
        self.assertEqual(held.stored[0].a, 5)
        self.assertEqual(self.make("STREAMED").value, -1)
        self.assertEqual(self.make("STREAMED", 12).value, 12)

    def test_a_missing_converter_matters_only_when_used(self):
        fields = {"a": 1, "keys": 2}
        self.refuse("LOST", fields, ImportError, "LOST is implemented by nowhere.converter")
        stored = self.make("LOST", fields, skips_converters=True).stored
        self.assertEqual((type(stored), stored), (dict, fields))

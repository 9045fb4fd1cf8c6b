import copy
import math
import pickle

import BigWorld
import Math
import cellwright
import probe
from cellwright import RangeError, Vector2, Vector3, Vector4
from support import PropertyTest


class Vectors(PropertyTest):
    def test_other_engines_names(self):
        self.assertIs(BigWorld, cellwright)
        self.assertIs(Math.Vector3, Vector3)

    def test_construction(self):
        for vector in Vector3(1, 2, 0), Vector3([1, 2, 0]), Vector3(1, y=2):
            self.assertEqual(repr(vector), "Vector3(1.0, 2.0, 0.0)")
        self.assertEqual(Vector2().tuple(), (0, 0))
        self.assertEqual(Vector4(range(4)).w, 3)
        self.assertFalse(hasattr(Vector2(), "z") or hasattr(Vector4(), "cross"))
        for wrong in (1, 2), ("abc",), (b"abc",), (1, 2, None), (Vector2(),):
            self.assertRaises(TypeError, Vector3, *wrong)

    def test_a_centimetre_survives_at_a_thousand_kilometres(self):
        self.assertAlmostEqual(Vector3(1e6 + 0.01, 0, 0).distTo((1e6, 0, 0)), 0.01, 8)

    def test_sequence_and_equality(self):
        vector = Vector3(1, 2, 3)
        vector[-1] = 4
        self.assertEqual((len(vector), vector[-1], vector[:2]), (3, 4, (1, 2)))
        self.assertEqual([*vector], [1, 2, 4])
        self.assertTrue(vector == (1, 2, 4) == vector == [1, 2, 4] == vector)
        self.assertTrue(vector != (1, 2) and vector != "abc" and vector != Vector3())
        self.assertRaises(IndexError, lambda: vector[3])
        self.assertRaises(TypeError, hash, vector)

    def test_arithmetic(self):
        a, b = Vector3(1, 2, 3), (4, 6, 3)
        self.assertEqual([a + b, b - a, 2 * a, a * b, a / 2, -a],
                         [(5, 8, 6), (3, 4, 0), (2, 4, 6), (4, 12, 9), (0.5, 1, 1.5), (-1, -2, -3)])
        self.assertEqual([a.dot(b), a.distTo(b), a.distSqrTo(b), a.flatDistTo(b)], [25, 5, 25, 3])
        self.assertEqual(a.cross(b), (-12, 9, -2))
        self.assertEqual((Vector2(3, 4).length, a.lengthSquared), (5, 14))
        self.assertRaises(ZeroDivisionError, lambda: a / 0)
        self.assertRaises(TypeError, lambda: a + 1)
        self.assertRaises(TypeError, lambda: a + Vector2())

    def test_normalise_and_angles(self):
        for start, unit in ((0, 3, 4), (0, 0.6, 0.8)), ((0, 0, 0), (0, 0, 0)):
            vector = Vector3(start)
            vector.normalise()
            self.assertEqual(vector, unit)
        self.assertEqual((Vector3(0, 0, 1).yaw, Vector3(1, 0, 0).yaw), (0, math.pi / 2))
        self.assertEqual(Vector3(0, -1, 1).pitch, math.pi / 4)

    def test_a_bound_vector_writes_through(self):
        held = self.make("VECTOR3", (1, 2, 3))
        old = held.value
        held.value = (4, 5, 6)
        self.assertEqual(old, (1, 2, 3))
        old.x = 0.1
        self.assertEqual(held.stored[1:], (5, 6))
        self.assertEqual(old, held.stored)
        with self.assertRaises(RangeError):
            old.y = 1e300
        self.assertEqual(old.y, 5)

    def test_copies_and_sums_are_not_bound(self):
        held = self.make("VECTOR3", (1, 2, 3))
        total = held.value
        total += (0, 0, 0)
        for other in (total, copy.copy(held.value), copy.deepcopy(held.value),
                      pickle.loads(pickle.dumps(held.value)), Vector3(held.value)):
            other.x = 9
            self.assertEqual(other, (9, 2, 3))
        self.assertEqual(held.assignments, 0)

    def test_bound_to_a_callable(self):
        heard = []
        probe.bound_to(heard.append).z = 9
        self.assertEqual(heard, [(1, 2, 9)])

    def test_reading_a_position(self):
        self.assertEqual(probe.read_position([1, True, 2.5]), (1, 1, 2.5))
        with self.assertRaisesRegex(TypeError, r"^position must be .* not \(1, 2\)"):
            probe.read_position((1, 2))
        for wrong in math.nan, math.inf, 2e7, 10**400:
            self.assertRaisesRegex(RangeError, "^position", probe.read_position, (0, wrong, 0))

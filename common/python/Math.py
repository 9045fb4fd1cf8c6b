"""The vectors, where BigWorld and KBEngine scripts look for them."""

from _cellwright_core import Vector2, Vector3, Vector4

__all__ = ["Vector2", "Vector3", "Vector4"]

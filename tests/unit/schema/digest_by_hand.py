"""The digest of the example in docs/value-encoding.md, from that page's text and no C code."""

import hashlib

INT, UINT, FLOAT, UNICODE, VECTOR, ARRAY, FIXED_DICT = 0, 1, 2, 4, 6, 12, 14


def digest(data):
    return hashlib.blake2b(data, digest_size=16).digest()


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def name(text):
    return varint(len(text.encode())) + text.encode()


def counted(*items):
    return varint(len(items)) + b"".join(items)


def data_type(kind, size=0, allows_none=False, inside=b""):
    return digest(bytes([kind]) + varint(size) + bytes([allows_none]) + inside)


def chest():
    slots = data_type(ARRAY, 200, inside=data_type(INT, 2))
    lock = data_type(FIXED_DICT, allows_none=True, inside=name("code") + data_type(UNICODE))
    properties = counted(name("slots") + bytes([8]) + slots, name("lock") + bytes([24]) + lock)
    creak = name("creak") + b"\0" + counted(data_type(FLOAT, 4)) + counted()
    push = name("push") + b"\1" + counted(data_type(VECTOR, 3)) + counted()
    value = name("value") + b"\2" + counted() + counted(data_type(UINT, 4))
    return digest(name("Chest") + properties + counted(creak) + counted(push, value))

"""What is known of a text file from its bytes, however an editor saved it."""

import codecs

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def encoding_of(data: bytes) -> str:
    """By its mark, or by the zeros of a first character in ASCII."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    if b"\0" in data[:2]:
        width = 32 if b"\0\0\0" in data[:4] else 16
        return f"utf-{width}-be" if data[0] == 0 else f"utf-{width}-le"
    return "utf-8"


def line_at(data: bytes, offset: int) -> int:
    """Lines may end in LF, CRLF or CR."""
    before = data[:offset].decode(encoding_of(data), "replace")
    return before.count("\n") + before.count("\r") - before.count("\r\n") + 1

"""Files of settings, transactions and saves."""

import pathlib
import tempfile

import cellwright
from _cellwright_host import settings_reader
from _cellwright_host.settings import SETTINGS
from cellwright.saves import SaveError, packing, spaces
from cellwright.storage import transactions
from cellwright.testing import Sim, raises
from page import limit, lowered
from sides import HERE, both_sides, fill, nested, outcome


def problems_of(text, name="world.toml"):
    with tempfile.TemporaryDirectory() as root:
        path = pathlib.Path(root, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return [each[3] for each in settings_reader.read(root, False, {}, [], None, False, True)[1]]


def test_files_of_settings():
    most = limit("A file of settings")
    for name, text in ("world.toml", ""), ("res/server/kbengine.xml", "<root/>"):
        padded = text + "\n".join([" " * 999] * (most // 1000))
        assert problems_of(padded.ljust(most), name) == []
        [problem] = problems_of(padded.ljust(most + 1), name)
        assert "larger than" in problem

    most = limit("Parts of a dotted key in TOML")
    for pattern in "{} = 1", "[{}]", "a = {{ b = 1.5, {} = 1.5 }}":
        for count, cause in (most, "unknown setting"), (most + 1, "parts"), (100_000, "parts"):
            assert cause in problems_of(pattern.format(" . ".join(['"a"'] * count)))[-1]
    assert problems_of(f"net.origins = '{'a.' * 99}' # {'a.' * 99}") == []

    most = limit("Errors shown from one load")
    problems = problems_of("".join(f"{n} = 1\n" for n in range(most)))
    assert len(problems) == most and "did you mean" not in problems[-1]


def test_the_range_of_each_setting():
    for name, each in SETTINGS.items():
        if each.most:
            values = each.least - 1, each.least, each.most, each.most + 1
            assert [each.check(n) for n in values] == [None, each.least, each.most, None], name


def test_transactions_and_saves():
    with Sim() as sim:
        things = [sim.spawn("Thing", HERE) for _ in range(4)]
        with lowered("A transaction's members", transactions, "MAX_MEMBERS", 3) as most:
            with cellwright.transaction(*things[:most]):
                pass
            with raises(cellwright.TransactionError, f"at most {most}"):
                with cellwright.transaction(*things):
                    pass

        both_sides("A save's name", lambda n: outcome(sim, cellwright.saveSpace("x" * n)),
                   ValueError)
        outcome(sim, fill(limit("Requests for saves that are waiting"), cellwright.listSaves,
                          SaveError)[-1])
        with lowered("A save", spaces, "MAX_BYTES", len(spaces.save(1))):
            spaces.save(1)
            spaces.MAX_BYTES -= 1
            with raises(SaveError, "the limit is"):
                spaces.save(1)

        thing, depth = things[0], limit("Nesting of a saved attribute")
        thing.deep, thing.deeper = nested(depth, b"x"), nested(depth + 1, b"x")
        with lowered("Parts of a saved attribute", packing, "MAX_NODES", 500) as most:
            thing.long, thing.longer = [0] * most, [0] * (most + 1)
            spaces.load(spaces.save(1))
        [loaded] = [each for each in cellwright.entities.values() if hasattr(each, "deep")]
        assert (loaded.deep, loaded.long) == (nested(depth, b"x"), [0] * most)
        assert not hasattr(loaded, "deeper") and not hasattr(loaded, "longer")

"""Saving and loading whole spaces. See docs/saves.md.

`requests` is what scripts call, `spaces` makes and restores a save's bytes, and `packing` and
`unpacking` do that for one entity's script. Only the first is imported until a save is wanted.
"""

DIVIDED = "the default space is divided among the cells of a cluster, and only an instance is whole"


class SaveError(RuntimeError):
    """A space could not be saved or loaded. The message says why."""

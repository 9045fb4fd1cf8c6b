"""The Python half of common/script. Scripts never import it.

The simulator starts an interpreter for each client, so the modules that load a world import little.
That is why they have their own `TYPE_CHECKING` instead of importing `typing`.
"""

# Whether it is an error, then the file, the line (0 for none) and the message.
Problem = tuple[bool, str, int, str]

"""`import BigWorld` gives the very same module as `import cellwright`."""

import sys

import cellwright

sys.modules[__name__] = cellwright

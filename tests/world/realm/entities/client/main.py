import builtins

import journal

vars(builtins).update(journal=journal)

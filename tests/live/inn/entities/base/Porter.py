import sys

import cellwright
from census import countObjects


class Porter(cellwright.Entity):
    def count(self) -> int:
        sys._clear_type_cache()
        return countObjects()

    def onTimer(self) -> None:
        self.destroy()

import cellwright
import journal


@journal.notes("onGetCell", "onLoseCell", "onCreateCellFailure")
class Keep(cellwright.Entity):
    pass

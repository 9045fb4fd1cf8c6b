import cellwright
import journal


@journal.notes("onGetWitness", "onLogout")
class Crier(cellwright.Entity):
    pass

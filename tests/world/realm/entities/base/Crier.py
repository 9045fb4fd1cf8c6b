"""A proxy that outlives its clients, and judges second logins."""

import cellwright
import journal


@journal.notes("onClientEnabled", "onClientDeath")
class Crier(cellwright.Proxy):
    autoCell = False
    verdict = cellwright.LOG_ON_ACCEPT

    def onTimer(self) -> None:
        self.destroy()

    def onLogOnAttempt(self, host: str, port: int, data: bytes) -> int:
        journal.entries.append(("Crier", "onLogOnAttempt", bool(host), data))
        return self.verdict

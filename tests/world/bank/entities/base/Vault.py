import cellwright


class Vault(cellwright.Entity):
    async def count(self, seconds: float) -> int:
        await cellwright.sleep(seconds)
        return round(seconds * 100)

    def close(self) -> None:
        self.destroy()

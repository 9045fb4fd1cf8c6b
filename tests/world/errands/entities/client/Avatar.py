import cellwright


class Avatar(cellwright.Entity):
    is_lit = False

    async def blink(self) -> None:
        self.is_lit = True
        await cellwright.sleep(1)
        self.is_lit = False

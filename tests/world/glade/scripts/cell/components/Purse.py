import KBEngine


class Purse(KBEngine.EntityComponent):
    def fill(self, amount):
        self.coins += amount
        self.client.clink(amount)

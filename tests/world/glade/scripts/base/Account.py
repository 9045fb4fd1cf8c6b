import KBEngine
from journal import note


class Account(KBEngine.Proxy):
    def __init__(self):
        KBEngine.Proxy.__init__(self)
        self.ranger = None

    def onClientEnabled(self):
        self.visits += 1
        note(self, "visit", self.visits, self.__ACCOUNT_NAME__, self.getClientType())
        note("address", hex(self.clientAddr[0]))

    def listRangers(self):
        self.client.onRangers(self.rangers)

    def recruit(self):
        params = {"place": "north", "position": (3, 0, 0), "purse": {"coins": 5, "savings": 100}}
        KBEngine.createEntityLocally("Ranger", params).writeToDB(self.onRecruited)

    def onRecruited(self, isSaved, ranger):
        self.rangers.add(ranger.databaseID)
        ranger.destroy()
        self.listRangers()

    def play(self, databaseID):
        if databaseID in self.rangers:
            KBEngine.createEntityFromDBID("Ranger", databaseID, self.onLoaded)

    def onLoaded(self, ranger, databaseID, wasActive):
        self.ranger, ranger.account = ranger, self
        self.giveClientTo(ranger)

    def onClientDeath(self):
        self.destroy()

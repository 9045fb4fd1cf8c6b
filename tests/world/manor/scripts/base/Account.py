import BigWorld


class Account(BigWorld.Proxy):
    def choose(self, title):
        def onLoaded(avatar, databaseID, wasActive):
            if avatar is None:
                avatar = BigWorld.createBaseLocally("Avatar", {"title": "nobody"}, title=title)
                avatar.writeToDB()
            self.giveClientTo(avatar)
            self.destroy()

        BigWorld.createBaseFromDB("Avatar", title, onLoaded)

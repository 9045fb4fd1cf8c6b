from Scout import Scout


class Avatar(Scout):
    def onLogout(self):
        self.record("logout")

login_watchers = []


def onLogin(name, data):
    for watcher in login_watchers:
        watcher()
    return True

"""Callbacks that write down their arguments, and then run whatever a test has put in `on`."""


def recorded(name):
    def callback(self, *arguments):
        self.record(name, *arguments)

    return callback


class Recording:
    def __init__(self):
        self.log = []
        self.on = {}

    def record(self, name, *arguments):
        self.log.append((name, *arguments))
        if name in self.on:
            self.on[name](*arguments)

    def logged(self, *names):
        return [entry for entry in self.log if entry[0] in names]

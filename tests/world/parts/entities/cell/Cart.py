import cellwright
from components.Lamp import heard


class Cart(cellwright.Entity):
    def __init__(self):
        heard.append(("cart", "__init__"))

    def onTimer(self, timer, userData):
        heard.append(("cart", "onTimer", userData))

    def onDestroy(self):
        heard.append(("cart", "onDestroy"))

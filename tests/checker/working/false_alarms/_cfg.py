class Cfg:
    def __init__(self):
        self.width = 4

    def merge(self, w):
        self.width = w
        return self


cfg = Cfg()

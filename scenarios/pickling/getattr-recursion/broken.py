import multiprocessing


class Config:
    def __init__(self, **values):
        self.values = values

    def __getattr__(self, name):
        if name not in self.values:
            raise AttributeError(name)
        return self.values[name]


def serve(config):
    print("serving on port", config.port)


if __name__ == "__main__":
    server = multiprocessing.Process(target=serve, args=(Config(port=8080),))
    server.start()
    server.join()

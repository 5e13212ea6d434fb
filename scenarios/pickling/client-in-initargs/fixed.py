import multiprocessing
import queue

settings = {}


class Client:
    def __init__(self, host):
        self.host = host
        self.idle_connections = queue.LifoQueue()


def configure(host):
    settings["client"] = Client(host)


def address(page):
    return f"{settings['client'].host}/{page}"


if __name__ == "__main__":
    with multiprocessing.Pool(2, configure, ("api.example",)) as pool:
        print(pool.map(address, ["users", "orders"]))

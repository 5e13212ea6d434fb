import multiprocessing
import queue

settings = {}


class Client:
    def __init__(self, host):
        self.host = host
        self.idle_connections = queue.LifoQueue()


def configure(given):
    settings.update(given)


def address(page):
    return f"{settings['client'].host}/{page}"


if __name__ == "__main__":
    with multiprocessing.Pool(2, configure, ({"client": Client("api.example")},)) as pool:
        print(pool.map(address, ["users", "orders"]))

import multiprocessing

BACKENDS = {}
worker_state = {}


def connect(name):
    worker_state["backend"] = BACKENDS[name]


def locate(key):
    return worker_state["backend"] + key


if __name__ == "__main__":
    BACKENDS["disk"] = "/var/cache/"
    with multiprocessing.Pool(2, connect, ("disk",)) as pool:
        print(pool.map(locate, ["a", "b"]))

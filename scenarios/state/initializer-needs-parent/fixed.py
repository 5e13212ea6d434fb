import multiprocessing

BACKENDS = {}
worker_state = {}


def connect(backend):
    worker_state["backend"] = backend


def locate(key):
    return worker_state["backend"] + key


if __name__ == "__main__":
    BACKENDS["disk"] = "/var/cache/"
    with multiprocessing.Pool(2, connect, (BACKENDS["disk"],)) as pool:
        print(pool.map(locate, ["a", "b"]))

import threading
from concurrent.futures import ProcessPoolExecutor


class Connection:
    def __init__(self, host):
        self.host = host
        self.busy = threading.Lock()


def query(host):
    raise ConnectionError("refused", Connection(host))


if __name__ == "__main__":
    with ProcessPoolExecutor(1) as executor:
        try:
            executor.submit(query, "db.example").result()
        except ConnectionError as error:
            print("will retry:", error.args[0])

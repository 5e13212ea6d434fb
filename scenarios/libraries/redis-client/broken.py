import multiprocessing

import redis
import server


class Counter(multiprocessing.Process):
    def __init__(self, port):
        super().__init__()
        self.client = redis.Redis("127.0.0.1", port, socket_keepalive=False)  # Wine lacks its options

    def run(self):
        print(self.client.incr("visits"))


if __name__ == "__main__":
    counter = Counter(server.start())
    counter.start()
    counter.join()

import multiprocessing

import redis
import server


class Counter(multiprocessing.Process):
    def __init__(self, port):
        super().__init__()
        self.port = port

    def run(self):
        print(redis.Redis("127.0.0.1", self.port).incr("visits"))


if __name__ == "__main__":
    counter = Counter(server.start())
    counter.start()
    counter.join()

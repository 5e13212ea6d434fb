import multiprocessing


def fill(samples, queue):
    for sample in samples:
        queue.put(sample * 2)


class Prefetcher:
    def __init__(self, samples):
        self.samples = samples
        self.queue = multiprocessing.Queue()

    def start(self):
        self.worker = multiprocessing.Process(target=fill, args=(self.samples, self.queue))
        self.worker.start()


if __name__ == "__main__":
    prefetcher = Prefetcher([1, 2, 3])
    prefetcher.start()
    print([prefetcher.queue.get() for _ in prefetcher.samples])
    prefetcher.worker.join()
